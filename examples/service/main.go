// Service runs its tenants' Lua scripts over HTTP, each request in a fresh sandboxed clone of its
// tenant's template.
//
//	GET  /             lists the tenants
//	POST /run/TENANT   gives the JSON body to the function that TENANT.lua returns, and answers with its result
//
// A second address, for operators, has /metrics and the live page at /debug/heaps/, to which / leads. Try:
//
//	curl localhost:8080/run/prices -d '{"items": [{"sku": "tea", "count": 12}]}'
//	curl localhost:8080/run/hoarder -d '{"how": "tables"}'
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

//go:embed tenants/*.lua
var bundled embed.FS

func main() {
	var (
		listen  = flag.String("listen", "localhost:8080", "where to serve tenants")
		admin   = flag.String("admin", "localhost:6060", "where to serve metrics and the live page, which shows tenants' data")
		folder  = flag.String("tenants", "", "a folder with a NAME.lua for each tenant (default: the bundled ones)")
		budget  = flag.Int64("budget", 64, "MiB for all requests together; examples/cache takes a share of the container's limit")
		limit   = flag.Int64("limit", 2, "MiB for each request")
		steps   = flag.Int64("max-steps", 1_000_000, "steps for each request")
		timeout = flag.Duration("timeout", 5*time.Second, "time for each request")
	)
	flag.Parse()
	scripts, _ := fs.Sub(bundled, "tenants") // the name is valid
	if *folder != "" {
		scripts = os.DirFS(*folder)
	}
	l := limits{stats.Bytes(*budget) * tenure.MiB, stats.Bytes(*limit) * tenure.MiB, lua.Steps(*steps), *timeout}
	log.Fatal(run(scripts, l, *listen, *admin))
}

func run(scripts fs.FS, l limits, listen, admin string) error {
	s, err := newService(context.Background(), scripts, l)
	if err != nil {
		return err
	}
	failed := make(chan error)
	for _, site := range []struct {
		name, address string
		handler       http.Handler
	}{{"tenants", listen, s.forTenants()}, {"operators", admin, s.forOperators()}} {
		listener, err := net.Listen("tcp", site.address)
		if err != nil {
			return err
		}
		fmt.Printf("%s: http://%v\n", site.name, listener.Addr())
		server := &http.Server{Handler: site.handler, ReadTimeout: 10 * time.Second, WriteTimeout: 2*maxWait + l.timeout}
		go func() { failed <- server.Serve(listener) }()
	}
	return <-failed
}
