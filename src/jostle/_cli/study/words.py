"""`jostle study words`."""

import json

from jostle._cli.declare import command, option


@command()
@option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def words_command(as_json: bool) -> None:
    """Print the participants' page's own words, to paste into a design and translate."""
    from jostle._apps.study.design.words import WORDS

    if as_json:
        print(json.dumps({"language": "en", "words": WORDS}))
        return
    # JSON's strings are YAML's too, and as ASCII they survive any console's encoding.
    print("language: en\nwords:")
    for key, text in WORDS.items():
        print(f"  {key}: {json.dumps(text)}")
