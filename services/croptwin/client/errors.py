"""What the client raises."""

from contextlib import suppress

import httpx

from croptwin.errors import CroptwinError


class ServiceError(CroptwinError):
    """The service refused a request. `type` is the problem's name, such as "scene-mismatch"."""

    def __init__(self, message: str, status: int = 0, type: str = "error", request_id: str = "") -> None:
        super().__init__(message)
        self.status, self.type, self.request_id = status, type, request_id


class JobFailed(CroptwinError):
    """The job failed or was dismissed. `type` is the name of the cause, or "dismissed"."""

    def __init__(self, message: str, job_id: str = "", type: str = "error") -> None:
        super().__init__(message)
        self.job_id, self.type = job_id, type


class Unreachable(CroptwinError):
    type = "unreachable"


def problem_name(uri: str) -> str:
    return uri.replace("/", ":").rpartition(":")[2]


def refusal(reply: httpx.Response) -> ServiceError:
    with suppress(ValueError, KeyError, TypeError):  # a proxy's answer is not one of croptwin's problem documents
        problem = reply.json()
        return ServiceError(problem["detail"], reply.status_code, problem_name(problem["type"]), problem["request_id"])
    moved = f" Its address is now {reply.headers['Location']}." if reply.has_redirect_location else ""
    return ServiceError(f"{reply.url} answered {reply.status_code} {reply.reason_phrase}.{moved}", reply.status_code)
