"""One theme of spacing, type and colour, light and dark. Widgets choose a look by their `role`."""

from functools import cache

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from specaudit.documents import fonts
from specaudit.documents.palette import DARK, LIGHT

GAP, MARGIN = 10, 22
_colours = dict(LIGHT)

_SHEET = """
QToolTip { color: @text; background: @panel; border: 1px solid @line; padding: 4px; }
[role="title"] { font-size: 20px; }
[role="headline"] { font-size: 17px; }
[role="quiet"] { color: @quiet; }
[role="small"] { color: @quiet; font-size: 12px; }
[role="sidebar"] { background: @panel; border-right: 1px solid @line; }
[role="drop"] { border: 2px dashed @line; border-radius: 12px; background: @panel; }
[role="box"] { border: 1px solid @line; border-radius: 8px; }
[role="box"][won="true"] { border-color: @good; }
QPushButton { border: 1px solid @line; border-radius: 6px; padding: 6px 14px; background: @page; outline: 0; }
QPushButton:hover { background: @hover; }
QPushButton:checked { background: @accent_wash; border-color: @accent; }
QPushButton:disabled { color: @quiet; background: @panel; }
QPushButton[role="primary"] { background: @accent; border-color: @accent; color: @on_accent; }
QPushButton[role="nav"] { text-align: left; border-color: transparent; background: transparent;
    padding: 7px 10px; }
QPushButton[role="nav"]:hover { background: @hover; }
QPushButton[role="nav"]:checked { background: @accent_wash; color: @accent; }
QPushButton[role="card"] { border-radius: 8px; padding: 0; }
QPushButton:focus, QPushButton[role="nav"]:focus, QSpinBox:focus { border-color: @text; }
QSpinBox { border: 1px solid @line; border-radius: 6px; padding: 5px 8px; background: @page; }
QSpinBox::up-button, QSpinBox::down-button { width: 0; }
QScrollArea, QTextEdit, QTableView { border: none; background: transparent; }
QTableView { outline: 0; selection-background-color: transparent; selection-color: @text; }
QTableView::item { border-bottom: 1px solid @line; padding: 0 4px; }
QTableView::item:hover { background: @hover; }
QTableView::item:selected:active { background: @accent_wash; }
QHeaderView { background: transparent; font-size: 11px; }
QHeaderView::section { background: transparent; color: @quiet; border: none; border-bottom: 1px solid @line;
    padding: 3px 6px; }
QProgressBar { border: none; border-radius: 3px; background: @line; max-height: 6px; }
QProgressBar::chunk { border-radius: 3px; background: @accent; }
QScrollBar { background: transparent; width: 10px; height: 10px; }
QScrollBar::handle { background: @line; border-radius: 3px; margin: 2px; min-height: 28px; min-width: 6px; }
QScrollBar::handle:hover { background: @quiet; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSplitter::handle { background: transparent; }
QLineEdit, QPlainTextEdit, QComboBox { border: 1px solid @line; border-radius: 6px; padding: 5px 7px;
    background: @page; }
QPlainTextEdit { padding: 2px 4px; }
QLineEdit:focus, QPlainTextEdit:focus, QComboBox:focus { border-color: @accent; }
QComboBox { padding-right: 22px; combobox-popup: 0; }
QComboBox::drop-down { border: none; }
QComboBox QAbstractItemView, QMenu { border: 1px solid @line; background: @page; padding: 4px; outline: 0; }
QMenu::item { padding: 6px 16px; border-radius: 4px; }
QMenu::item:selected { background: @accent_wash; color: @text; }
QLineEdit:disabled, QComboBox:disabled, QSpinBox:disabled, QListWidget:disabled { color: @quiet;
    background: @panel; }
QListWidget { border: 1px solid @line; border-radius: 6px; padding: 4px; background: @page; outline: 0; }
QListWidget::item { height: 22px; }
QFileDialog QToolButton { background: #dfe2e7; border: none; border-radius: 4px; padding: 3px; }
QMenu::item:disabled { color: @quiet; }
QPushButton::menu-indicator { width: 0; }
QPushButton[role="primary"]:disabled { background: @panel; border-color: @line; color: @quiet; }
QPushButton[role="chip"] { padding: 4px 9px; background: @panel; text-align: left; }
QPushButton[role="chip"]:hover { background: @hover; }
QTabWidget::pane { border: none; border-top: 1px solid @line; top: -1px; padding-top: 10px; }
QTabBar { outline: 0; }
QTabBar::tab { padding: 6px 12px; color: @quiet; border-bottom: 2px solid transparent; }
QTabBar::tab:selected { color: @text; border-color: @accent; }
QTabBar::tab:selected:focus { background: @accent_wash; }
QTreeView { border: none; background: transparent; outline: 0; selection-background-color: @accent_wash;
    selection-color: @text; }
QTreeView::item { height: 26px; }
QTreeView::item:selected, QTableView[role="list"]::item:selected { background: @accent_wash; }
QTreeView[role="box"] { border: 1px solid @line; padding: 4px; }
QCheckBox::indicator:unchecked, QListWidget::indicator:unchecked {
    width: 12px; height: 12px; border: 1px solid @quiet; border-radius: 3px; }
QSlider { min-height: 20px; }
QSlider::groove:horizontal { height: 4px; border-radius: 2px; background: @line; }
QSlider::sub-page:horizontal { border-radius: 2px; background: @accent; }
QSlider::handle:horizontal { width: 12px; margin: -6px 0; border: 2px solid @accent; border-radius: 8px;
    background: @page; }
QSlider::handle:horizontal:focus { background: @accent; }
""" + "".join(
    f'QLabel[tone="{tone}"] {{ color: @{tone}; }}'
    f'QFrame[wash="{tone}"] {{ background: @{tone}_wash; border-radius: 8px; }}'
    for tone in ("good", "bad", "warn", "quiet")
)


def colour(name: str) -> QColor:
    return QColor(_colours[name])


@cache
def _families() -> list[str]:
    loaded = [QFontDatabase.addApplicationFont(path) for path in (fonts.LATIN, fonts.CJK)]
    return [QFontDatabase.applicationFontFamilies(font)[0] for font in loaded if font >= 0]


def embolden(widget: QWidget) -> None:
    """A style sheet's weight does not reach a variable font, so the axis is set directly."""
    font = widget.font()
    font.setVariableAxis(QFont.Tag("wght"), 600)
    widget.setFont(font)


def apply_theme(*, dark: bool) -> None:
    _colours.update(DARK if dark else LIGHT)
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if not application.styleSheet():
        application.setStyle("Fusion")
        font = QFont(_families())
        font.setPixelSize(13)
        application.setFont(font)
    palette, role = QPalette(colour("panel"), colour("page")), QPalette.ColorRole
    for roles, name in [
        ((role.Base,), "page"),
        ((role.Text, role.WindowText, role.ButtonText), "text"),
        ((role.Highlight, role.Link), "accent"),
        ((role.HighlightedText,), "on_accent"),
        ((role.PlaceholderText,), "quiet"),
    ]:
        for one in roles:
            palette.setColor(one, colour(name))
    application.setPalette(palette)
    sheet = _SHEET
    for name in sorted(_colours, key=len, reverse=True):
        sheet = sheet.replace(f"@{name}", _colours[name])
    application.setStyleSheet(sheet)
