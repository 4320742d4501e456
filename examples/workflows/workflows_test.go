package main

import (
	"fmt"
	"net/http/httptest"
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
