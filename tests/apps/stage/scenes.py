"""Small scenes, and reading a story's beats."""

from textwrap import dedent

from jostle.stage import tell


def written(folder, text, name="scene.yaml"):
    path = folder / name
    path.write_text("version: 1\n" + dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def told(folder, text, **options):
    return tell(written(folder, text), **options)


def beats(story, least=0.3):
    """Stages, signals and the feelings that are more than a look, in a few words each."""
    found = []
    staged = {event.act for event in story.events if event.name == "interruptible"}
    for event in story.events:
        if event.kind == "stage" and event.act in staged:
            word = {"interruptible": "announces", "uninterruptible": "commits to"}.get(event.name)
            if event.name == "resolution":
                word = "succeeds at" if event.success else "fails at"
            word = "calls off" if event.name == "cancelled" else word
            found += [f"{event.agent} {word} {event.action}"] if word else []
        elif event.kind == "signal":
            found.append(f"{event.agent} signals {event.name}")
        elif event.kind == "feel" and (event.value >= least or event.change < 0):
            found.append(f"{event.agent} feels {'less ' * (event.change < 0)}{event.name}")
    return found


def follows(story, *wanted):
    """Whether these beats come in this order, with or without others between them."""
    remaining = iter(beats(story))
    return all(beat in remaining for beat in wanted)
