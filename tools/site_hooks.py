"""MkDocs hooks that build the manual's site from pages that are written for a git host.

MkDocs sees only `docs/`, but the pages also link to the README, the changelog and source files.
These hooks add each such file to the site as a page, and point the links at it. They also replace
each comment such as `<!-- help: maze -->` with the `--help` of that command and its subcommands.

The site is built by MkDocs 1, because its successor Zensical does not run hooks.
"""

import posixpath
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import click
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
TOP_PAGES = {
    "README.md": "index.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
}
RELATIVE_LINK = re.compile(r"(?<=\]\()[\w.][\w./-]*(?=[#)])")
HELP_COMMENT = re.compile(r"<!-- help: (\w+) -->")
HELP_WIDTH = 80


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the top-level pages, and a page for each source file that the manual links to."""
    pages = [*TOP_PAGES, *(f"docs/{file.src_uri}" for file in files.documentation_pages())]
    linked = {resolve(link, page) for page in pages for link in RELATIVE_LINK.findall(read(page))}
    for path in sorted(linked.union(TOP_PAGES)):
        # A link to a file that is missing is left for MkDocs to report.
        if not path.startswith("docs/") and (ROOT / path).is_file():
            content = read(path) if path in TOP_PAGES else listing(path)
            files.append(File.generated(config, site_path(path), content=content))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Point a page's links at the site's pages, and fill in the commands' help."""
    here = page.file.src_uri
    if here.startswith("source/"):
        return markdown
    origin = next((path for path, uri in TOP_PAGES.items() if uri == here), f"docs/{here}")

    def site_link(link: re.Match[str]) -> str:
        return posixpath.relpath(site_path(resolve(link[0], origin)), posixpath.dirname(here))

    def help_text(comment: re.Match[str]) -> str:
        return "\n".join(help_sections(import_module(f"{comment[1]}._cli").main, comment[1]))

    return HELP_COMMENT.sub(help_text, RELATIVE_LINK.sub(site_link, markdown))


def read(path: str) -> str:
    return (ROOT / path).read_text(encoding="utf-8")


def resolve(link: str, page: str) -> str:
    """Return the path in the repository that a link on a page leads to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link))


def site_path(path: str) -> str:
    """Return where a file of the repository is in the site."""
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    # MkDocs leaves out names that begin with a dot, such as `.ci`.
    return TOP_PAGES.get(path) or f"source/{path}.md".replace("/.", "/dot-")


def listing(path: str) -> str:
    """Return a page that shows a source file, and that the site's search ignores."""
    language = Path(path).suffix.removeprefix(".") or "text"
    fence = "`" * 8  # longer than any fence in the file
    heading = f"---\nsearch:\n  exclude: true\n---\n# `{path}`"
    return f"{heading}\n\n{fence}{language}\n{read(path)}\n{fence}\n"


def help_sections(
    command: click.Command, name: str, parent: click.Context | None = None
) -> Iterator[str]:
    """Yield a command's help as Markdown, and then that of each subcommand under a heading."""
    context = click.Context(
        command, parent, name, terminal_width=HELP_WIDTH, **command.context_settings
    )
    if parent:
        yield f"### {context.command_path}\n"
    yield f"```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for subname, subcommand in sorted(command.commands.items()):
            yield from help_sections(subcommand, subname, context)
