"""Optional dependencies, and how to install one that is missing."""

from importlib import import_module

from jostle._core.errors import JostleError


def require(module: str, extra: str, purpose: str) -> None:
    """Import a module that an extra brings, or raise an error that gives the install line."""
    try:
        import_module(module)
    except ImportError:
        raise JostleError(f"{purpose} needs the {extra} extra; run {install_line(extra)}") from None


def install_line(extra: str) -> str:
    """It names the folder, wheel or repository that this copy was installed from (PEP 610)."""
    # Every command imports this module, and these take a twentieth of a whole retarget.
    import json
    from importlib import metadata
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    try:
        source = json.loads(metadata.distribution("jostle").read_text("direct_url.json") or "")
        url = source["url"]
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return f'pip install ".[{extra}]" in a checkout of jostle'
    if "vcs_info" in source:
        url = f"{source['vcs_info']['vcs']}+{url}@{source['vcs_info']['commit_id']}"
    elif urlsplit(url).scheme == "file":
        return f'pip install "{url2pathname(urlsplit(url).path)}[{extra}]"'
    return f'pip install "jostle[{extra}] @ {url}"'
