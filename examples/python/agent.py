"""An agent behind Deedgate, over plain HTTP and with only the standard library.

    DEEDGATE_TOKEN=... python3 agent.py USER TICKET
"""

import json
import os
import sys
import time
import urllib.error
import urllib.request
import uuid

GATE = os.environ.get("DEEDGATE_URL", "http://127.0.0.1:7400").rstrip("/")
HEADERS = {"Authorization": "Bearer " + os.environ["DEEDGATE_TOKEN"].strip(), "Content-Type": "application/json"}
OPEN = {"received", "awaiting_review", "awaiting_release", "approved", "executing"}


def call(method, path, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(GATE + path, data, HEADERS, method=method)
    try:
        with urllib.request.urlopen(request, timeout=90) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        if error.code == 429 or error.code >= 500:
            raise
        sys.exit(f"The gate refused the request: {error.read().decode()}")


def perform(request):
    """Submits a request and waits for its outcome, however long a person takes."""
    action = call("POST", "/v1/actions?wait=55", request)
    if action["status"] in OPEN:
        print(action["message"], flush=True)
    while action["status"] in OPEN:
        try:
            action = call("GET", f"/v1/actions/{action['id']}?wait=55")
        except OSError:  # The gate may be restarting; the action outlives that.
            time.sleep(1)
    return action


user, ticket = sys.argv[1:]
run = {"user_id": user, "run_id": f"run_{uuid.uuid4()}"}

read = perform({**run, "action_type": "get_ticket", "payload": {"id": ticket}})
if read["status"] != "succeeded":
    sys.exit(read["message"])

closed = perform({
    **run,
    "action_type": "update_ticket_status",
    "payload": {"id": ticket, "status": "closed"},
    "evidence_refs": [read["id"]],
    "reason": "The customer confirmed the fix.",
})
call("PUT", f"/v1/runs/{run['run_id']}", {"final_answer": closed["message"], "stop_reason": "completed"})
print(f"{closed['status']}: {closed['message']}")
