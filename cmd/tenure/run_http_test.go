package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestHTTPServesARunningScript(t *testing.T) {
	const script = "cache = {}\nfor i = 1, 5000 do cache[i] = ('x'):rep(1000) end\nio.stderr:write('ready\\n') io.read()"
	command := tenureRun("--http", ":0", "--max-heap", "16M", "-e", script)
	stdin, _ := command.StdinPipe()
	stderr, _ := command.StderrPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = stdin.Close() // Wait tells of any trouble
		if err := command.Wait(); err != nil {
			t.Error(err)
		}
	}()
	lines := bufio.NewReader(stderr)
	announced, _ := lines.ReadString('\n')
	base := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(announced)
	if ready, _ := lines.ReadString('\n'); base == "" || ready != "ready\n" {
		t.Fatalf("stderr has %q and %q", announced, ready)
	}

	for host, want := range map[string]string{"": "global &#39;cache&#39;", "localhost:1": "(command line):2", "other.test": "is not a name of this server"} {
		request, _ := http.NewRequest(http.MethodGet, base+"report", nil)
		request.Host = host
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if err := response.Body.Close(); err != nil || !strings.Contains(string(body), want) {
			t.Errorf("for the host %q: %s without %q (%v)", host, response.Status, want, err)
		}
	}

	pprof := exec.Command("go", "tool", "pprof", "-top", "-lines", "-sample_index=inuse_space", base+"pprof")
	pprof.Env = append(pprof.Environ(), "PPROF_TMPDIR="+t.TempDir())
	if top := output(t, pprof); !regexp.MustCompile(`cum%\n.*\(command line\):2\b`).MatchString(top) {
		t.Errorf("pprof says:\n%s", top)
	}
}

func TestHTTPListensOnLoopbackUnlessAHostIsGiven(t *testing.T) {
	for text, want := range map[string]string{
		":6060": "127.0.0.1:6060", "6060": "127.0.0.1:6060", "0.0.0.0:80": "0.0.0.0:80", "[::1]:0": "[::1]:0", "box.test:1": "box.test:1",
		"": "", ":": "", "localhost": "", ":65536": "", ":-1": "", "http://localhost:6060": "",
	} {
		var address addressFlag
		if err := address.Set(text); address.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q and %v", text, address.String(), err)
		}
	}
}

func TestOnlyTheServersOwnNamesPass(t *testing.T) {
	for host, want := range map[string][2]bool{ // on loopback, and elsewhere
		"127.0.0.1:6060": {true, true}, "[::1]:6060": {true, true}, "LOCALHOST.": {true, true}, "Given.test:1": {true, true},
		"192.0.2.1:6060": {false, true}, "other.test": {}, "localhost.other.test": {}, "127.0.0.1.other.test": {}, "": {},
	} {
		for i, isLoopback := range []bool{true, false} {
			w := httptest.NewRecorder()
			checkHost(http.NotFoundHandler(), "given.test", isLoopback).ServeHTTP(w, &http.Request{Host: host})
			if passed := w.Code != http.StatusForbidden; passed != want[i] {
				t.Errorf("%q, with loopback %v: %d", host, isLoopback, w.Code)
			}
		}
	}
}
