"""Inputs that are small or moderate, and would take much time or memory without a limit."""

import gzip
import json
import time

PAGE = "<!DOCTYPE html><title>Workflow runs</title><body>"
YESTERDAY = int(time.time()) - 86400
INPUTS = {}


def oversized(file_name):
    def register(make):
        INPUTS[make.__name__] = (file_name, make)
        return make
    return register


def write_input(name, folder):
    file_name, make = INPUTS[name]
    content = make()
    path = folder / file_name
    path.write_bytes(gzip.compress(content.encode(), 6) if file_name.endswith(".gz") else content.encode())
    return path


def record(number=1, **fields):
    return {"repo": "acme/mill", "run_id": str(number), "job": "unit", "commit": f"{number:040x}", "outcome": "fail",
            "finished_at": YESTERDAY + 60 * number, **fields}


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


def stack_trace(seed=0):
    frames = "".join(f"  at mill.wheel{(seed + frame) % 997}.turn(Wheel{frame}.java:{frame}) in frame\n"
                     for frame in range(1900))
    return f"Error: the first line\n{frames}Caused by: the last line"


@oversized("page.html")
def html_open_formatting():
    """HTML: 1,500 open formatting tags, then 25,000 paragraphs"""
    return PAGE + "<p>" + "".join(f'<b class="c{n}">' for n in range(1500)) + "<p>text" * 25_000


@oversized("page.html")
def html_stray_closers():
    """HTML: 100,000 open tags with stray closing tags between them"""
    return PAGE + "<div></span>" * 100_000


@oversized("page.html")
def html_attributes():
    """HTML: 100,000 attributes"""
    return PAGE + "<div " + " ".join(f'a{n}="1"' for n in range(100_000)) + ">"


@oversized("page.html")
def html_hidden_depth():
    """HTML: 400,000 open tags that look closed"""
    return PAGE + "<div/>" * 400_000


@oversized("junit.xml")
def suite_name():
    """JUnit: a suite's name of 200 KB over 20,000 cases"""
    cases = "".join(f'<testcase name="test_{n}"/>' for n in range(20_000))
    return f'<testsuite name="{"s" * 200_000}">{cases}</testsuite>'


@oversized("junit.xml.gz")
def suite_name_many_cases():
    """JUnit: the same over 1,000,000 cases"""
    return f'<testsuite name="{"s" * 200_000}">' + '<testcase name="t"/>' * 1_000_000 + "</testsuite>"


@oversized("results.tap")
def tap_suite_name():
    """TAP: a suite's name of 200 KB over 20,000 subtests"""
    return "1..1\n" + "".join(f"    ok {n} - test_{n}\n" for n in range(20_000)) + f"ok 1 - {'s' * 200_000}\n"


@oversized("results.json")
def playwright_suite_name():
    """Playwright: a suite's name of 200 KB over 20,000 cases"""
    specs = [{"title": f"test_{n}", "tests": [{"status": "expected"}]} for n in range(20_000)]
    return json.dumps({"config": {"forbidOnly": False}, "suites": [{"title": "s" * 200_000, "specs": specs}]})


@oversized("junit.xml.gz")
def xml_elements():
    """JUnit: 60 million empty elements in a gzip"""
    return "<testsuite>" + "<a/>" * 60_000_000 + "</testsuite>"


@oversized("junit.xml")
def xml_attributes():
    """JUnit: 100,000 attributes"""
    return "<testsuite " + " ".join(f'a{n}="1"' for n in range(100_000)) + "/>"


@oversized("results.json.gz")
def json_values():
    """CTRF: 20 million empty objects in a gzip"""
    return '{"reportFormat":"CTRF","results":{"tests":[' + "{}," * 20_000_000 + "{}]}}"


@oversized("history.jsonl.gz")
def record_values():
    """Records: 20 million empty objects in a gzip"""
    return lines([record()]) + json.dumps(record(2))[:-1] + ',"steps":[' + "{}," * 20_000_000 + "{}]}\n"


@oversized("flakecast.yaml")
def yaml_aliases():
    """YAML: a text of 300 KB, aliased 20,000 times"""
    return f"rules: [&long {'x' * 300_000}{', *long' * 20_000}]\n"


@oversized("history.jsonl")
def labels():
    """Records: 100,000 labels"""
    return lines(record(number, labels={f"key{n}": str(n) for n in range(100_000)}) for number in (1, 2))


@oversized("history.jsonl")
def messages():
    """Records: 200 failures with 100 KB of message on the job and on a test"""
    return lines(record(number, message=stack_trace(number),
                        tests=[{"name": "test_turn", "outcome": "fail", "message": stack_trace(number + 500)}])
                 for number in range(1, 201))


def long_name(ending=""):
    """PostgreSQL would compress a name that repeats itself."""
    return "".join(chr(0x4e00 + n * n * 7919 % 20011) for n in range(3000)) + ending


@oversized("history.jsonl")
def long_job_name():
    """Records: a job's name of 9 KB"""
    return lines([record(job=long_name()), record()])
