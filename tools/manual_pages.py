"""MkDocs hooks: the parts of the manual that come from the code."""

import sys
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
COMMANDS_MARKER = "<!-- commands -->"
# The theme's source maps and its stemmers for other languages, which are most of its size.
UNUSED = ("*.map", "assets/javascripts/lunr/*", "assets/javascripts/lunr/*/*")


def on_files(files, config):
    for file in [file for file in files if any(map(Path(file.src_uri).match, UNUSED))]:
        files.remove(file)
    borrowed = {
        "changelog.md": ROOT / "CHANGELOG.md",
        "images/icon.svg": ROOT / "src/vestigia/web/static/icon.svg",
    }
    for name, source in borrowed.items():
        files.append(File.generated(config, name, abs_src_path=str(source)))
    return files


def on_page_markdown(markdown, **_):
    if COMMANDS_MARKER not in markdown:
        return markdown
    return markdown.replace(COMMANDS_MARKER, command_reference())


def command_reference():
    sys.path.insert(0, str(ROOT / "src"))
    from typer.main import get_command

    from vestigia.cli import app

    return "\n".join(_section(*each) for each in sorted(get_command(app).commands.items()))


def _section(name, command):
    shown = [parameter for parameter in command.params if not parameter.hidden]
    arguments = [_written(each) for each in shown if each.param_type_name == "argument"]
    rows = "".join(f"| `{_written(each)}` | {_meaning(each)} |\n" for each in shown)
    usage = " ".join(["vestigia", name, *arguments])
    return f"## {name}\n\n`{usage}`\n\n{command.help}\n\n| Give | Meaning |\n|---|---|\n{rows}"


def _written(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    option = parameter.opts[0]
    value = parameter.metavar or option.rpartition("-")[2].upper()
    return option if parameter.is_flag else f"{option} {value}"


def _meaning(parameter):
    has_default = parameter.default not in (None, "") and parameter.default is not False
    default = f" Default: `{parameter.default}`." if has_default else ""
    return (parameter.help or "").replace("|", "&#124;").replace("<", "&lt;") + default
