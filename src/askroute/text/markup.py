"""An answer that holds HTML, as text that can be indexed and shown."""

import html
import re

_BLOCKS = (
    "address|article|blockquote|br|caption|dd|details|div|dl|dt|figcaption|figure|footer|h[1-6]|header|hr|"
    "ol|p|pre|section|summary|table|tr|ul"
)
_INLINE = (
    "a|abbr|b|body|button|center|cite|code|col|colgroup|del|em|font|head|html|i|iframe|img|ins|kbd|label|"
    "mark|meta|o:p|s|small|source|span|strike|strong|sub|sup|tbody|tfoot|thead|tt|u|video|wbr"
)
# Only known tags count, so that `<order number>` and `a < b` in plain text are left alone.
_TAG = re.compile(
    rf"<(/?)({_BLOCKS}|{_INLINE}|li|td|th|script|style)(\s[^<>=]*+=[^<>]*+|\s*/?)>|<!--|-->", re.IGNORECASE
)
_BLOCK = re.compile(_BLOCKS)
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_ADDRESS = re.compile(r"""\bhref\s*=\s*["']?(https?://[^\s"']+)""", re.IGNORECASE)
_BREAK = "\0"


def plain_text(answer: str, *, links: bool = False) -> str:
    """Readable text, with a line for each paragraph and list item. Text without HTML comes back unchanged.

    With `links`, a link's address follows its words. The result may hold `<`: escape it for a page.
    """
    if "<" not in answer or not any(tag[2] for tag in _TAG.finditer(answer)):
        return _unescaped(answer)
    parts = []
    position, hidden_until, address = 0, "", ""
    for tag in _TAG.finditer(answer):
        name = tag[1] + tag[2].lower() if tag[2] else tag[0]
        if not hidden_until:
            parts.append(answer[position : tag.start()])
            hidden_until = {"<!--": "-->", "script": "/script", "style": "/style"}.get(name, "")
            if name == "a" and links:
                address = found[1] if (found := _ADDRESS.search(tag[3])) else ""
            elif name == "/a" and address:
                parts.append("" if address in parts[-1] else f" ({address})")
                address = ""
            else:
                parts.append(_in_place_of(name))
        elif name == hidden_until:
            hidden_until = ""
        position = tag.end()
    if not hidden_until:
        parts.append(answer[position:])
    # Where only inline tags were used, the author's own line ends are the layout.
    text = "".join(parts)
    lines = (" ".join(line.split()) for line in _unescaped(text).split(_BREAK if _BREAK in text else "\n"))
    # A list item whose text is in a paragraph of its own would leave its dash alone on a line.
    return re.sub(r"(?m)^-\n", "- ", "\n".join(filter(None, lines)))


def _in_place_of(tag: str) -> str:
    if tag == "li":
        return _BREAK + "- "
    if _BLOCK.fullmatch(tag.lstrip("/")):
        return _BREAK
    return {"/td": " ", "/th": " ", "-->": "-->"}.get(tag, "")


def _unescaped(text: str) -> str:
    # html.unescape alone would also turn the `&copy=1` of an address into a sign.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
