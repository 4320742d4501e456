package main

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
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

func TestAScriptThatEndsWhileItIsSampledGivesItsOwnFrames(t *testing.T) {
	t.Parallel()
	const script = "io.read() local t = os.clock() repeat until os.clock() - t > 0.5"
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
	announced, _ := bufio.NewReader(stderr).ReadString('\n')
	base := regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(announced)
	if list, err := http.Get(base); err != nil || list.Body.Close() != nil { // the first answer is slow
		t.Fatal(err)
	}
	begins := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) {
		time.AfterFunc(200*time.Millisecond, func() { _ = stdin.Close() })
	}})
	request, _ := http.NewRequestWithContext(begins, http.MethodGet, base+"profile?seconds=3600", nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	found, err := profile.Parse(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		t.Fatal(err)
	}
	if text := found.String(); !strings.Contains(text, "main chunk") || strings.Contains(text, "runner.") {
		t.Errorf("the profile is:\n%s", text)
	}
}
