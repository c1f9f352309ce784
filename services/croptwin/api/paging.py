"""Lists, newest first. A page starts after an id, so every page costs the same however long the list is."""

from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlencode

from flask import request
from marshmallow import EXCLUDE, Schema, fields, validate
from sqlalchemy import Select

from croptwin.api.context import link, transaction
from croptwin.options import Whole
from croptwin.store.tables import ID_PATTERN


class Link(Schema):
    href = fields.String(required=True)
    rel = fields.String(required=True)
    type = fields.String()


class PageQuery(Schema):
    class Meta:
        unknown = EXCLUDE  # OGC clients add `f=json`

    limit = Whole(1, 1000)
    limit.load_default = 50
    after = fields.String(
        validate=validate.Regexp(f"^{ID_PATTERN}$"), metadata={"description": "As in the `next` link."}
    )


def links_field() -> fields.List:
    return fields.List(fields.Nested(Link), required=True)


def page_schema(collection: str, item: type[Schema]) -> type[Schema]:
    members = {collection: fields.List(fields.Nested(item), required=True), "links": links_field()}
    return Schema.from_dict(members, name=f"{collection.title()}Page")  # type: ignore[arg-type]


def page(collection: str, rows: Select, asked: Mapping[str, Any], show: Callable[[Any], Any]) -> dict[str, Any]:
    """`rows` selects from one table with an `id`, and `asked` is a loaded PageQuery."""
    ids = rows.selected_columns.id
    if "after" in asked:
        rows = rows.where(ids < asked["after"])
    with transaction() as session:
        found = session.scalars(rows.order_by(ids.desc()).limit(asked["limit"] + 1)).all()
    shown = found[: asked["limit"]]
    links = [link(f"/{collection}", "self")]
    if len(found) > len(shown):
        following = {**request.args.to_dict(flat=False), "after": shown[-1].id}
        links.append(link(f"/{collection}?{urlencode(following, doseq=True)}", "next"))
    return {collection: [show(row) for row in shown], "links": links}
