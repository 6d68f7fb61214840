import pytest

from askroute.text.markup import plain_text


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        ("<p>One\ntwo&nbsp;</p><p>&nbsp;</p><P>A &amp; <b>B</b><br/>C</P>", "One two\nA & B\nC"),
        ("Steps:<ol><li>Open</li><li><p>Tap</p></li></ol>", "Steps:\n- Open\n- Tap"),
        ("<table><tr><td>S</td><td>90</td></tr><tr><td>M</td><td>95</td></tr></table>", "S 90\nM 95"),
        ("<style>p {}</style><script>if (a<b) x()</script><!-- <p>old</p> -->New", "New"),
        ("Tap <b>Save</b>.\nThen wait.", "Tap Save.\nThen wait."),
        ("<p>&lt;b&gt; is bold</p>", "<b> is bold"),
        ("Fish &amp; chips", "Fish & chips"),
    ],
)
def test_html_becomes_readable(answer, text):
    assert plain_text(answer) == text


@pytest.mark.parametrize(
    "answer",
    [
        "Send <order number> to <a@example.com>",
        "if a <b and c> d",
        "https://example.com/?a=1&copy=2",
        "A  -->\n\nB",
    ],
)
def test_plain_text_is_unchanged(answer):
    assert plain_text(answer) == answer


def test_links_show_their_address_on_request():
    answer = 'See <a href="https://example.com/?a=1&amp;b=2">the form</a>.'
    assert plain_text(answer) == "See the form."
    assert plain_text(answer, links=True) == "See the form (https://example.com/?a=1&b=2)."
