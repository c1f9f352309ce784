import json
import shutil

import pytest

from tests.deployments import expect, problem
from tests.scenes.imagery import zipped
from tests.servers import wait_until


def test_an_upload_is_described_listed_and_deleted_with_its_files(service, api, small_farm):
    reply = api.send_files("scenes", small_farm.scene, name="North farm", bands="1-3", area="")
    scene = expect(reply, 201)
    assert (scene["name"], len(scene["bands"]), scene["grid"]["width"]) == ("North farm", 3, 128)
    assert expect(api.get(reply.headers["location"])) == scene
    assert str(service.folder) not in reply.text
    assert api.download(scene["files"]["quicklook"]).startswith(b"\x89PNG")
    assert [listed["id"] for listed in expect(api.get("/scenes"))["scenes"]] == [scene["id"]]

    assert scene["id"] in service.stored_keys()
    assert api.delete(f"/scenes/{scene['id']}").status_code == 204
    assert scene["id"] not in service.stored_keys()
    problem(api.get(f"/scenes/{scene['id']}"), 404, "not-found")


def test_labels_are_the_same_by_upload_inline_and_by_path(service, api, small_farm):
    imports = service.folder / "imports" / api.tenant
    imports.mkdir(parents=True)
    shutil.copy(small_farm.labels, imports / "a, b.geojson")
    geojson = json.loads(small_farm.labels.read_text())
    bodies = [geojson, {"geojson": geojson, "column": "crop"}, {"href": "a, b.geojson", "label_column": "crop"}]
    bodies.append({"hrefs": [str(imports / "a, b.geojson")]})
    classes = expect(api.send_files("labels", small_farm.labels, column="crop"), 201)["classes"]
    assert len(classes) > 1
    assert [expect(api.post("/labels", json=body), 201)["classes"] for body in bodies] == [classes] * 4
    assert (imports / "a, b.geojson").exists()


@pytest.mark.parametrize("collection", ["scenes", "labels", "fields", "models"])
def test_a_path_in_another_tenants_folder_or_in_storage_is_refused(service, api, mapped, small_farm, collection):
    theirs = service.folder / "imports" / "neighbour"
    theirs.mkdir(parents=True, exist_ok=True)
    shutil.copy(small_farm.scene, theirs)
    stored = service.settings.storage_folder / mapped.model / "model.croptwin"
    for href in (theirs / "scene.tif", "../neighbour/scene.tif", f"file://{theirs}/scene.tif", stored):
        problem(api.post(f"/{collection}", json={"href": str(href)}), 422, "reference-refused")


def test_a_files_name_is_kept_as_text_and_cannot_leave_the_draft(service, api, small_farm):
    content = small_farm.scene.read_bytes()
    for given, kept in [("../../поле 1.tif", "поле 1.tif"), ("C:\\data\\scene.json", "scene.json"), ("..", "upload")]:
        scene = expect(api.post("/scenes", files={"file": (given, content)}), 201)
        assert scene["source_files"] == [kept]
        assert (service.settings.storage_folder / scene["id"] / "upload" / kept).read_bytes() == content


def test_a_zip_is_not_stored_beside_what_it_held(api, small_farm, tmp_path):
    scene = expect(api.send_files("scenes", zipped(tmp_path / "a.zip", {"a.tif": small_farm.scene})), 201)
    assert scene["size_bytes"] == pytest.approx(
        expect(api.send_files("scenes", small_farm.scene), 201)["size_bytes"], 0.01
    )
    assert "features" in api.run("extract-features", scene=scene["id"], features="bands")


def test_options_count_wherever_they_are_given(api, small_farm):
    geojson = json.loads(small_farm.labels.read_text())
    for feature in geojson["features"]:
        feature["properties"]["previous"] = f"old {feature['properties']['crop']}"
    replies = [
        api.post("/labels", json={**geojson, "column": "previous", "name": None}),
        api.post("/labels?column=previous", json=geojson),
        api.post("/labels?column=previous", files={"file": ("a.geojson", json.dumps(geojson).encode())}),
    ]
    assert [expect(reply, 201)["column"] for reply in replies] == ["previous"] * 3
    assert "colum" in problem(api.post("/labels?colum=previous", json=geojson), 400, "invalid-option")
    assert expect(api.send_files("fields", small_farm.fields, column="id"), 201)["id_column"] == "id"
    expect(api.post("/fields", json=geojson["features"][0]["geometry"]), 201)


def test_every_relative_path_starts_at_the_first_import_root(service, api, small_farm):
    shutil.copytree(small_farm.scene.parent, imports := service.folder / "imports" / api.tenant)
    one_field = json.loads(small_farm.labels.read_text())["features"][0]
    (imports / "area.geojson").write_text(json.dumps(one_field))
    assert expect(api.post("/scenes", json={"items": "scene.tif", "area": "area.geojson"}), 201)["grid"]["width"] < 64


def test_two_files_of_one_name_are_both_used(api, small_farm):
    scene = expect(api.send_files("scenes", small_farm.scene, small_farm.scene, combine="stack"), 201)
    assert len(scene["bands"]) == 20


@pytest.mark.parametrize("collection", ["scenes", "labels", "fields", "models"])
def test_a_file_of_another_kind_is_refused_and_leaves_nothing(service, api, collection):
    reply = api.post(f"/{collection}", files={"file": ("notes.tif", b"not what it says")})
    assert "notes.tif" in problem(reply, 422, "unreadable-file")
    assert expect(api.get(f"/{collection}"))[collection] == []
    wait_until(lambda: not service.drafts(), 10)


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"content": b"{"}, 400, "not valid JSON"),
        ({"content": b"\xff\xfe\xfd"}, 400, "not valid JSON"),
        ({"content": b'{"value_scale": NaN}'}, 400, "NaN"),
        ({"content": b'{"value_scale": 1e999}'}, 400, "1e999"),
        ({"content": b'{"href": "\\ud800"}'}, 400, "surrogate"),
        ({"json": []}, 400, "JSON object"),
        ({"json": {}}, 400, "`href`"),
        ({"json": {"href": 5}}, 400, "href"),
        ({"json": {"href": "a.tif", "bnads": 1}}, 400, "Unknown option bnads"),
        ({"files": {"scene": ("a.tif", b"1")}}, 400, "named `file`"),
        ({"content": b"--x\r\nbroken", "headers": {"Content-Type": "multipart/form-data; boundary=x"}}, 400, "form"),
        ({"content": b"[" * 100_000}, 413, "32 levels"),
        ({"content": b'{"a":' * 33 + b"1" + b"}" * 33}, 413, "32 levels"),
    ],
)
def test_a_malformed_request_is_told_what_is_wrong(api, request_, status, cause):
    assert cause in expect(api.post("/scenes", **request_), status)["detail"]


def test_downloads_honour_ranges_and_etags_and_serve_only_outputs(mapped):
    api, href = mapped.api, mapped.results["classes"]["href"]
    whole = api.get(href)
    part = api.get(href, headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.content) == (206, whole.content[100:200])
    assert api.get(href, headers={"Range": "bytes=-10"}).content == whole.content[-10:]
    assert api.get(href, headers={"If-None-Match": whole.headers["etag"]}).status_code == 304
    assert api.get(href, headers={"Range": "bytes=99999999-"}).status_code == 416
    assert api.head(href).headers["content-length"] == str(len(whole.content))
    for path in (f"/maps/{mapped.map}/files/held_out.npz", f"/models/{mapped.model}/files/held_out.npz"):
        problem(api.get(path), 404, "not-found")


def test_a_list_is_paged_newest_first(api, small_farm):
    made = [api.upload("fields", small_farm.labels) for _ in range(5)]
    pages, href = [], "/fields?limit=2"
    while href:
        page = expect(api.get(href))
        pages.append([listed["id"] for listed in page["fields"]])
        href = next((link["href"] for link in page["links"] if link["rel"] == "next"), None)
    assert pages == [made[:2:-1], made[2:0:-1], made[:1]]
    problem(api.get("/fields?limit=0"), 400, "invalid-option")
