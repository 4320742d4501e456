package runner

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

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
