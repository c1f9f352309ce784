"""Describing the processes, and submitting jobs to them."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from marshmallow import INCLUDE, Schema, fields

from croptwin.api.context import backend, caller, href, link, transaction
from croptwin.api.jobs import OGC_RELATIONS, JobStatus, job_document
from croptwin.api.openapi import json_schema
from croptwin.api.paging import links_field, page_schema
from croptwin.api.reading import checked, json_body
from croptwin.api.resources import File
from croptwin.api.routes import Routes
from croptwin.scenes.matching import ExpectedInput, match_scene
from croptwin.scenes.scene import load_scene
from croptwin.store import logs
from croptwin.store.contents import EXPECTED_FILE, SCENE_FILE
from croptwin.store.errors import NotFound, UnknownInput
from croptwin.store.jobs import submit_job
from croptwin.store.processes import PROCESSES, Process, find_process
from croptwin.store.resources import find_resource
from croptwin.store.tables import Job

MAX_EXECUTE_MB = 1

routes = Routes("processes")


class ProcessSummary(Schema):
    class Meta:
        unknown = INCLUDE

    id = fields.String(required=True)
    title = fields.String(required=True)
    version = fields.String(required=True)
    links = links_field()


class ProcessDescription(ProcessSummary):
    inputs = fields.Dict(required=True)
    outputs = fields.Dict(required=True)


class Execute(Schema):
    """`outputs` and `response` are the standard's. Every output is always made, and linked from a document."""

    inputs = fields.Dict(required=True)
    outputs = fields.Dict()
    response = fields.String()


def process_summary(process: Process) -> dict[str, Any]:
    path = f"/processes/{process.id}"
    return {
        "id": process.id,
        "title": process.title,
        "version": version("croptwin"),
        "jobControlOptions": ["async-execute", "dismiss"],
        "outputTransmission": ["reference"],
        "links": [link(path, "self"), link(f"{path}/execution", f"{OGC_RELATIONS}/execute")],
    }


@routes.add("GET", "/processes", "List the processes", {200: page_schema("processes", ProcessSummary)}, public=True)
def list_processes() -> Any:
    return {"processes": list(map(process_summary, PROCESSES.values())), "links": [link("/processes", "self")]}


@routes.add("GET", "/processes/<process>", "Describe inputs and outputs", {200: ProcessDescription}, public=True)
def describe_process(process: str) -> Any:
    found = find_process(process)
    schema = json_schema(found.schema)
    inputs = {
        name: {"description": rule.pop("description", ""), "minOccurs": int(name in schema["required"]), "schema": rule}
        for name, rule in schema["properties"].items()
    }
    outputs = {name: {"description": text, "schema": json_schema(File)} for name, text in found.outputs.items()}
    return {**process_summary(found), "inputs": inputs, "outputs": outputs}


def check_resources(ids: Mapping[str, list[str]]) -> None:
    with transaction() as session:
        for kind, listed in ids.items():
            for resource_id in listed:
                try:
                    find_resource(session, caller().tenant, kind, resource_id)
                except NotFound as error:
                    raise UnknownInput(str(error)) from None


def check_match(scene_id: str, model_id: str, options: Any) -> None:
    """This reads two descriptions that croptwin wrote, and no pixels."""
    storage = backend().storage
    with storage.folder(scene_id, [SCENE_FILE]) as scene, storage.folder(model_id, [EXPECTED_FILE]) as model:
        expected = ExpectedInput.from_json(json.loads((model / EXPECTED_FILE).read_text(encoding="utf-8")))
        match_scene(load_scene(scene), expected, options)


def submit(process: Process) -> Job:
    inputs = checked(Execute, json_body(MAX_EXECUTE_MB))["inputs"]
    ids, options = process.load(inputs)
    check_resources(ids)
    if "model" in ids:
        check_match(ids["scene"][0], ids["model"][0], options)
    with transaction() as session:
        job = submit_job(session, caller(), process.id, inputs, {one for listed in ids.values() for one in listed})
    logs.context.set({**logs.context.get(), "job_id": job.id})
    backend().broker.wake_workers()
    return job


def execute(process: str) -> Any:
    job = submit(find_process(process))
    return job_document(job), 201, {"Location": href(f"/jobs/{job.id}")}


def declare(process: Process) -> None:
    """Each process has a path of its own in the OpenAPI document, so that it can list the inputs."""
    name = process.id.replace("-", "_")
    inputs = fields.Nested(process.schema, required=True)
    body = Execute.from_dict({"inputs": inputs}, name=f"{process.schema.__name__.removesuffix('Inputs')}Request")
    add = routes.add("POST", f"/processes/{process.id}/execution", process.title, {201: JobStatus}, name, body=body)
    add(lambda: execute(process.id))


for each in PROCESSES.values():
    declare(each)
routes.add("POST", "/processes/<process>/execution", "Submit a job", {201: JobStatus}, body=Execute)(execute)
