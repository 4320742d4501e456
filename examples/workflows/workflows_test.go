package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func open(t *testing.T, folder, source string) *engine {
	e, err := openEngine(store(folder), "test.lua", source)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func shut(t *testing.T, e *engine) {
	if err := e.close(); err != nil {
		t.Fatal(err)
	}
}

func ask(e *engine, method, path, body string) string {
	answer := httptest.NewRecorder()
	e.routes().ServeHTTP(answer, httptest.NewRequest(method, path, strings.NewReader(body)))
	return fmt.Sprint(answer.Code, " ", strings.TrimSpace(answer.Body.String()))
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

// await ends only with the test's own deadline.
func await(e *engine, path, want string) {
	for !strings.Contains(ask(e, "GET", path, ""), want) {
		time.Sleep(time.Millisecond)
	}
}

func TestAnOrderSurvivesARestartAtEachWait(t *testing.T) {
	folder := t.TempDir()
	e := open(t, folder, bundled)
	expect(t, ask(e, "POST", "/a", `{"items": [{"price": 4, "count": 3}], "delay": 0.05}`), "200")
	for range 2 {
		shut(t, e)
		e = open(t, folder, `error("only new workflows run this")`)
		await(e, "/a", `"event":"payment"`)
		expect(t, ask(e, "POST", "/a/refund", `{}`), "409")
		expect(t, ask(e, "POST", "/a/payment", `{"amount":`), "400")
		expect(t, ask(e, "POST", "/a/payment", `{"amount": 7}`), "200")
	}
	shut(t, e)
	e = open(t, folder, bundled)
	defer shut(t, e)
	await(e, "/a", "done")
	expect(t, ask(e, "GET", "/a", ""), `200 {"status":"done","result":{"shipped":1,"change":2}}`)
	expect(t, ask(e, "POST", "/a", `{}`), "409")
	expect(t, ask(e, "GET", "/b", ""), "404")
	expect(t, ask(e, "POST", "/a.state", `{}`), "400")
}

func TestEndlessScriptsHoldUpNoOther(t *testing.T) {
	const source = `local how = ...
		while how == "endless" do end
		if how == "stuck" then table.sort({1, 2}, function() while true do end end) end
		return how`
	folder := t.TempDir()
	e := open(t, folder, source)
	for i := range 10 {
		expect(t, ask(e, "POST", fmt.Sprint("/endless", i), `"endless"`), `200 {"status":"running"}`)
	}
	shut(t, e)
	e = open(t, folder, source)
	defer shut(t, e)
	ask(e, "POST", "/stuck", `"stuck"`)
	ask(e, "POST", "/short", `"short"`)
	await(e, "/short", `"result":"short"`)
	await(e, "/stuck", `{"status":"failed","error":"step limit","line":3}`)
	expect(t, ask(e, "GET", "/endless9", ""), `200 {"status":"running"}`)
}

func TestAWaitingWorkflowTakesItsEventStraightAfterARestart(t *testing.T) {
	const source = `while ... do end return wait("go")`
	folder := t.TempDir()
	e := open(t, folder, source)
	for i := range 10 {
		ask(e, "POST", fmt.Sprint("/endless", i), "true")
	}
	ask(e, "POST", "/waiter", "false")
	await(e, "/waiter", "waiting")
	shut(t, e)
	e = open(t, folder, source)
	defer shut(t, e)
	expect(t, ask(e, "POST", "/waiter/go", "1"), "200")
}

func TestADiskThatFailsLosesNoWorkflowAndRepeatsNoEvent(t *testing.T) {
	folder := t.TempDir()
	e := open(t, folder, `local first = wait("add") sleep(0.1) return first + wait("add")`)
	defer shut(t, e)
	obstacle := filepath.Join(folder, "a.state.draft")
	setBroken := func(isBroken bool) {
		if err := e.with("a", func(*workflow) error {
			if isBroken {
				return os.Mkdir(obstacle, 0o700)
			}
			return os.Remove(obstacle)
		}); err != nil {
			t.Fatal(err)
		}
	}
	ask(e, "POST", "/a", "null")
	await(e, "/a", "waiting")
	setBroken(true)
	expect(t, ask(e, "POST", "/a/add", "1"), "500")
	setBroken(false)
	expect(t, ask(e, "POST", "/a/add", "1"), "200")
	setBroken(true)
	await(e, "/a", `"event"`)
	setBroken(false)
	expect(t, ask(e, "POST", "/a/add", "2"), "200")
	await(e, "/a", "done")
	expect(t, ask(e, "GET", "/a", ""), `200 {"status":"done","result":3}`)
}
