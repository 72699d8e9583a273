"""Turns a text as it was saved into the text that a reader would see."""

import html
import re
import unicodedata

WORD_JOINT = "\u200b"  # put between the words of scripts that are written without spaces

# Only real HTML elements count as markup, so that List<String> and a < b stay text.
_INLINE = "a|abbr|b|big|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|tt|u|wbr"
_BLOCK = (
    "article|blockquote|body|br|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|head|header|hr|html|iframe|img|"
    "li|link|meta|nav|ol|p|pre|section|table|tbody|td|th|thead|title|tr|ul"
)
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*)?\s*/?>"
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE}){_ATTRIBUTES}", re.IGNORECASE)
_BLOCK_TAG = re.compile(
    rf"<(script|style)\b[^<>]*>[^<]*</\1>|<!--[^<>]*-->|<!doctype[^<>]*>|</?(?:{_BLOCK}){_ATTRIBUTES}", re.IGNORECASE
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,10};)")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]+")
_SPACED_BYTES = bytes([*range(0xE0), 0xE2])  # in UTF-8, no character of those scripts starts with one of these


def clean(text: str) -> str:
    """Drop markup, compose accents, and mark word boundaries in Chinese, Japanese and Thai."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape("&" + entity[1]), text)
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if "<" in text:
        text = _BLOCK_TAG.sub("\n\n", _INLINE_TAG.sub("", text))
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\xad", ""))
        if text.encode(errors="ignore").translate(None, _SPACED_BYTES):  # several times faster than the search
            text = _UNSPACED.sub(_segment, text)
    return text


def _segment(run: re.Match[str]) -> str:
    from icu4py.breakers import WordBreaker

    return WORD_JOINT + WORD_JOINT.join(WordBreaker(run[0], "und")) + WORD_JOINT
