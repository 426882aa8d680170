"""Sends requests, within a budget and with retries.

Each is archived, and none that was answered is sent again.
"""

import hashlib
import json
import random
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from specaudit.errors import Cancelled, SpecauditError
from specaudit.judging.answers import Answer, read_answer
from specaudit.judging.endpoint import KEY_VARIABLE, Endpoint, Estimate
from specaudit.spec.entries import now
from specaudit.store import journal
from specaudit.store.locks import alone
from specaudit.work import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
Request = dict[str, Any]
FAILURES_IN_A_ROW, LONGEST_WAIT, FIRST_WAIT = 25, 120, 0.5
_FATAL = {
    401: f"Check that the environment variable {KEY_VARIABLE} holds a valid key for it.",
    403: "Check that the key may use this model.",
    404: "Check the model's name, and that the address ends as the server's docs say, usually with /v1.",
    **dict.fromkeys(
        (301, 302, 303, 307, 308), "It points elsewhere, and is not followed. Give the final address."
    ),
}


class OverBudget(Exception):
    pass


def _size(request: Request) -> tuple[int, int]:
    """Tokens in, from above for most text, and the most that can come out."""
    return sum(len(one["content"].encode()) // 3 + 8 for one in request["messages"]), request["max_tokens"]


class Client:
    def __init__(self, endpoint: Endpoint, archive: Path) -> None:
        self.endpoint, self.archive = endpoint, archive
        self.spent, self.sent = 0.0, 0
        self._asking_now, self._secret = 0, ""
        self._lock, self._stop = threading.Condition(), threading.Event()
        self._asking: set[str] = set()
        self._held, self._failures, self._resume, self._was_answered = 0.0, 0, 0.0, False
        self._api: Any = None

    @cached_property
    def _answered(self) -> dict[str, int]:
        """Where in the archive each answer is."""
        return {
            str(one.get("key")): start
            for _, start, one in journal.entries(self.archive)
            if one.get("answered")
        }

    def _key(self, request: Request, sample: int) -> str:
        """The address is no part of it, so that a server may move to another port."""
        return hashlib.sha256(
            json.dumps([self.endpoint.model, request, sample], sort_keys=True).encode()
        ).hexdigest()

    def snapshot(self) -> str:
        """The model as the server named it in an answer."""
        with self._lock:
            start = next(reversed(self._answered.values()), None)
        return (start is not None and self._archived(start).model) or self.endpoint.model

    def _archived(self, start: int) -> Answer:
        entry = next(journal.entries(self.archive, start))[2]
        return read_answer(str(entry.get("reply")), str(entry.get("time")))

    def estimate(self, requests: Iterable[tuple[Request, int]]) -> Estimate:
        sizes = {self._key(*one): _size(one[0]) for one in requests}
        new = [size for key, size in sizes.items() if key not in self._answered]
        return Estimate(
            self.endpoint, len(new), len(sizes) - len(new), *(sum(one[at] for one in new) for at in (0, 1))
        )

    def each(
        self, work: Callable[[Item], Result], items: Iterable[Item], total: int, progress: Progress
    ) -> Iterator[Result | None]:
        """In order, with None for an item that the budget did not reach. `work` calls `ask`."""
        pending: deque[Future[Result]] = deque()
        done = 0

        def first() -> Result | None:
            nonlocal done
            while True:
                progress(f"Asking {self.endpoint.model}: {done:,} of {total:,}", done / max(total, 1))
                if wait([pending[0]], 0.2).done:
                    done += 1
                    return (
                        None
                        if isinstance((future := pending.popleft()).exception(), OverBudget)
                        else future.result()
                    )

        with alone(self.archive), self._connected():
            vars(self).pop("_answered", None)  # another run may have added to it since the estimate
            self._stop.clear()
            pool = ThreadPoolExecutor(self.endpoint.concurrency)
            try:
                for item in items:
                    pending.append(pool.submit(work, item))
                    if len(pending) > 20 * self.endpoint.concurrency:
                        yield first()
                while pending:
                    yield first()
            finally:
                # Requests that are under way are paid for, so their answers are awaited and archived.
                self._stop.set()
                pool.shutdown(cancel_futures=True)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        import openai  # slow to load

        endpoint = self.endpoint
        self._secret = endpoint.key()
        # A redirect, or a proxy for a local address, would take the data where the user did not send it.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not endpoint.is_local)
        hidden = (
            {}
            if endpoint.is_openai
            else dict.fromkeys(["OpenAI-Organization", "OpenAI-Project"], openai.omit)
        )
        with openai.OpenAI(
            base_url=endpoint.base,
            api_key=self._secret or "none",
            timeout=endpoint.timeout,
            max_retries=0,
            http_client=http,
            default_headers=hidden,  # type: ignore[arg-type]
        ) as api:
            self._api = api.chat.completions.with_raw_response
            yield

    def ask(self, request: Request, sample: int = 0) -> Answer:
        """`sample` tells apart requests that are the same on purpose."""
        key = self._key(request, sample)
        with self._lock:
            self._lock.wait_for(lambda: key not in self._asking)
            self._asking.add(key)
            start = self._answered.get(key)
        try:
            return self._with_retries(key, request) if start is None else self._archived(start)
        finally:
            with self._lock:
                self._asking.remove(key)
                self._lock.notify_all()

    def _with_retries(self, key: str, request: Request) -> Answer:
        for attempt in range(self.endpoint.retries + 1):
            if self._stop.wait(max(self._resume - time.monotonic(), 0)):
                raise Cancelled
            answer, status, asked_wait = self._attempt(key, request)
            if status in _FATAL:
                raise SpecauditError(
                    f"the server answers {answer.trouble}", place=self.endpoint.base, hint=_FATAL[status]
                )
            if (
                answer.was_given
                or attempt == self.endpoint.retries
                or (400 <= status < 500 and status not in (408, 409, 429))
            ):
                break
            pause = min(
                FIRST_WAIT * 2**attempt * random.uniform(1, 1.5) if asked_wait is None else asked_wait,
                LONGEST_WAIT,
            )
            if status == 429:  # a limit on the rate holds for every thread
                self._resume = max(self._resume, time.monotonic() + pause)
            elif self._stop.wait(pause):
                raise Cancelled
        with self._lock:
            self._failures = 0 if answer.was_given else self._failures + 1
            self._was_answered |= answer.trouble != "no connection"
            if self._failures >= FAILURES_IN_A_ROW or not self._was_answered:
                hint = (
                    f"What was answered is kept. See {self.archive} for what the server said, "
                    "and run it again."
                )
                hint = hint if self._was_answered else "Check the address, and that the server is running."
                raise SpecauditError(
                    f"requests keep failing: {answer.trouble}", place=self.endpoint.base, hint=hint
                )
        return answer

    def _attempt(self, key: str, request: Request) -> tuple[Answer, int, float | None]:
        most, budget = self.endpoint.cost(*_size(request)), self.endpoint.budget
        with self._lock:
            self._lock.wait_for(
                lambda: budget is None or not self._asking_now or self.spent + self._held + most <= budget
            )
            if budget is not None and self.spent + most > budget:
                raise OverBudget
            self._held, self._asking_now = self._held + most, self._asking_now + 1
        cost = most  # what a request cost whose fate is unknown
        try:
            body = {"model": self.endpoint.model} | request
            if self.endpoint.is_openai:
                body["max_completion_tokens"] = body.pop("max_tokens")
            status, text, asked_wait = self._send(body)
            answer = read_answer(text, now())
            if status != 200:
                answer = Answer(
                    trouble=f"HTTP {status}" if status else text, time=answer.time, was_given=False
                )
            if answer.usage or status not in (0, 200) or text == "no connection":
                cost = self.endpoint.cost(*(answer.usage or (0, 0)))
            entry = {
                "key": key,
                "answered": answer.was_given,
                "time": answer.time,
                "endpoint": self.endpoint.base,
            }
            with self._lock:
                start = journal.append(
                    self.archive, entry | {"request": body, "status": status, "reply": text}
                )
                self._answered |= {key: start} if answer.was_given else {}
        finally:
            with self._lock:
                self._held, self._asking_now = self._held - most, self._asking_now - 1
                self.spent, self.sent = self.spent + cost, self.sent + 1
                self._lock.notify_all()
        return answer, status, asked_wait

    def _send(self, body: Request) -> tuple[int, str, float | None]:
        import openai

        try:
            rest = {name: value for name, value in body.items() if name not in ("model", "messages")}
            response = self._api.create(
                model=body["model"], messages=body["messages"], extra_body=rest
            ).http_response
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            return 0, "timed out" if isinstance(error, openai.APITimeoutError) else "no connection", None
        wait_for = response.headers.get("retry-after", "")
        text = response.text.replace(self._secret, "[key]") if len(self._secret) > 7 else response.text
        return (
            response.status_code,
            text,
            float(wait_for) if wait_for.replace(".", "", 1).isdecimal() else None,
        )
