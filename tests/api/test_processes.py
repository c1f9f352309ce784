import json

import numpy as np
import pytest

from tests.deployments import QUICK_TRAINING, expect, problem


def job_ids(api):
    return [job["jobID"] for job in expect(api.get("/jobs"))["jobs"]]


def test_a_job_is_accepted_then_reports_its_results(mapped):
    api = mapped.api
    reply = api.execute("classify", scene=mapped.scene, model=mapped.model, fields=None, probabilities=True)
    accepted = expect(reply, 201)
    assert (accepted["status"], accepted["progress"]) == ("accepted", 0)
    assert reply.headers["location"].endswith(f"/v1/jobs/{accepted['jobID']}")
    assert None not in accepted.values()
    results = api.results(accepted["jobID"])
    job = api.job(accepted["jobID"])
    assert job["progress"] == 100 and job["created"] <= job["started"] <= job["finished"]
    assert {"map", "classes", "confidence", "probabilities", "report", "report_html"} <= set(results)
    described = expect(api.get(results["map"]["href"]))
    assert (described["scene_id"], described["model_id"]) == (mapped.scene, mapped.model)
    assert described["job_id"] == job["jobID"]


def test_bad_inputs_are_refused_before_queueing(mapped, small_farm):
    api, usual = mapped.api, {"scene": mapped.scene, "labels": mapped.labels}
    before = job_ids(api)
    assert "labels" in problem(api.execute("train", scene=mapped.scene), 400, "invalid-option")
    assert "rbf" in problem(api.execute("train", **usual, kernel="cubic"), 400, "invalid-option")
    assert "kernal" in problem(api.execute("train", **usual, kernal="rbf"), 400, "invalid-option")
    assert "as many" in problem(api.execute("train", **usual | {"scene": [mapped.scene] * 2}), 400, "invalid-option")
    assert "no scene" in problem(api.execute("train", **usual | {"scene": mapped.labels}), 422, "unknown-input")
    problem(api.execute("train", **usual | {"scene": "\0"}), 422, "unknown-input")
    problem(api.execute("harvest"), 404, "no-such-process")
    fewer_bands = api.upload("scenes", small_farm.scene, bands="1-9")
    assert "B12" in problem(api.execute("classify", scene=fewer_bands, model=mapped.model), 422, "scene-mismatch")
    assert job_ids(api) == before


def test_a_job_that_meets_bad_input_fails_with_the_cause(mapped, small_farm):
    geojson = json.loads(small_farm.labels.read_text())
    for feature in geojson["features"]:
        feature["geometry"]["coordinates"] = (np.array(feature["geometry"]["coordinates"]) + 3).tolist()
    api = mapped.api
    elsewhere = expect(api.post("/labels", json=geojson), 201)["id"]
    job = api.wait(api.submit("train", scene=mapped.scene, labels=elsewhere))
    assert (job["status"], job["errorType"]) == ("failed", "urn:croptwin:unusable-labels")
    assert problem(api.get(f"/jobs/{job['jobID']}/results"), 422, "unusable-labels") == job["message"]


def test_dismissing_a_finished_job_keeps_its_map(mapped):
    api = mapped.api
    job = api.submit("classify", scene=mapped.scene, model=mapped.model)
    results = api.results(job)
    assert expect(api.delete(f"/jobs/{job}"))["status"] == "dismissed"
    assert api.download(results["classes"])
    assert api.delete(results["map"]["href"]).status_code == 204
    assert "deleted" in problem(api.get(f"/jobs/{job}/results"), 404, "not-found")


def test_extracted_features_are_a_scene_to_train_on(mapped):
    api = mapped.api
    features = api.run("extract-features", scene=mapped.scene, features="emp")["features"]
    assert api.raster(features).shape == (27, 128, 128)
    assert len(expect(api.get(f"/scenes/{features['id']}"))["bands"]) == 27
    assert "id" in api.run("train", scene=features["id"], labels=mapped.labels, **QUICK_TRAINING)["model"]


def test_train_takes_several_pairs(mapped):
    pairs = {"scene": [mapped.scene] * 2, "labels": [mapped.labels] * 2}
    options = {**QUICK_TRAINING, "max_samples": 50_000, "validation": "none"}
    single, double = (
        json.loads(mapped.api.download(mapped.api.run("train", **inputs, **options)["report"]))["training"]["pixels"]
        for inputs in ({"scene": mapped.scene, "labels": mapped.labels}, pairs)
    )
    assert double == 2 * single


def test_evaluate_leaves_out_training_pixels_even_after_the_model_is_deleted(mapped, small_farm):
    api = mapped.api
    model = api.run("train", scene=mapped.scene, labels=mapped.labels, **QUICK_TRAINING)["model"]["id"]
    crop_map = api.run("classify", scene=mapped.scene, model=model)["map"]["id"]
    assert api.delete(f"/models/{model}").status_code == 204
    every_field = api.upload("labels", small_farm.fields, column="declared_crop")
    results = api.run("evaluate", map=crop_map, labels=every_field)
    report = json.loads(api.download(results["report"]))
    assert report["pixels"]["used_in_training"] > 0
    assert api.raster(results["errors"]).shape == (1, 128, 128)
    assert expect(api.get(f"/reports/{results['report']['id']}"))["pixels"] == report["pixels"]


def test_compare_scores_each_configuration(mapped):
    configurations = [{**QUICK_TRAINING, "kernel": kernel} for kernel in ("rbf", "linear")]
    results = mapped.api.run("compare", scene=mapped.scene, labels=mapped.labels, configurations=configurations)
    assert len(json.loads(mapped.api.download(results["report"]))["configurations"]) == 2


def test_a_map_gives_points_to_check(mapped):
    points = json.loads(mapped.api.download(mapped.api.run("sample-points", map=mapped.map)["points"]))
    assert {feature["geometry"]["type"] for feature in points["features"]} == {"Point"}


@pytest.mark.parametrize("path", ["/nowhere", "/jobs/unknown", "/jobs/%00", "/scenes/%ED%A0%80"])
def test_what_does_not_exist_is_a_problem_document(api, path):
    reply = api.get(path)
    assert (reply.status_code, reply.headers["content-type"]) == (404, "application/problem+json")
