package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/httpdebug"
)

// addressFlag is where --http listens. The zero value is nowhere.
type addressFlag struct{ host, port string }

func (f *addressFlag) Type() string { return "[HOST]:PORT" }

func (f *addressFlag) String() string {
	if !f.isSet() {
		return ""
	}
	return net.JoinHostPort(f.host, f.port)
}

func (f *addressFlag) isSet() bool { return f.port != "" }

func (f *addressFlag) Set(text string) error {
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, port, err := net.SplitHostPort(text)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return errors.New("write a port, with a host if it is not to be the loopback address: :6060 or HOST:6060")
	}
	*f = addressFlag{cmp.Or(host, "127.0.0.1"), port}
	return nil
}

// lastAnswers is the longest that a client can delay the exit.
const lastAnswers = 2 * time.Second

// serve shows the heap at an address, if there is one, until stop. That ends any sampling of time, and
// gives the requests a moment to be answered.
func (t *tracer) serve(address addressFlag) (stop func(), err error) {
	if !address.isSet() {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		return nil, fmt.Errorf("--http: %w", err)
	}
	if t.path == "" { // a REPL is then profiled before its first line
		if err := t.begin(); err != nil {
			return nil, err
		}
	}
	handler := new(httpdebug.Handler)
	if err := handler.Add("run", cmp.Or(t.options.Name, "(command line)"), t.heap); err != nil {
		return nil, err
	}
	bound := listener.Addr().(*net.TCPAddr)
	requests, endRequests := context.WithCancel(context.Background())
	server := &http.Server{
		Handler: checkHost(handler, address.host, bound.IP.IsLoopback()), ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return requests },
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			complain(fmt.Errorf("--http: %w", err))
		}
	}()
	cli.Say("tenure: serving the heap at http://%s/report\n", net.JoinHostPort(address.host, strconv.Itoa(bound.Port)))
	return func() {
		endRequests()
		moment, cancel := context.WithTimeout(context.Background(), lastAnswers)
		defer cancel()
		_ = server.Shutdown(moment) // a client that is slower than that loses its answer
	}, nil
}

// checkHost refuses a request for a name that is not the server's own. Otherwise a web page could
// point its own name at this address, and read the heap through the user's browser.
func checkHost(next http.Handler, given string, isLoopback bool) http.Handler {
	machine, _ := os.Hostname() // without it, an address still works
	isOwn := func(host string) bool {
		if address, err := netip.ParseAddr(host); err == nil {
			return address.IsLoopback() || !isLoopback
		}
		host = strings.TrimSuffix(host, ".")
		return strings.EqualFold(host, "localhost") || strings.EqualFold(host, strings.TrimSuffix(given, ".")) ||
			!isLoopback && host != "" && strings.EqualFold(host, machine)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isOwn((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, fmt.Sprintf("the Host header %q is not a name of this server: use localhost, or the host given to --http", r.Host), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
