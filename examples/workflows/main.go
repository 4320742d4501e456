// Workflows runs thousands of long-lived Lua scripts on two goroutines. They wait for timers and events, and
// go on where they were after a restart.
//
//	POST /ID        starts a workflow, with the JSON body as its argument
//	POST /ID/EVENT  gives the JSON body to a workflow that is in wait(EVENT)
//	GET  /ID        says what it is doing, or how it ended
//
// Try this, and stop and start the service between any two lines:
//
//	curl localhost:8080/order1 -d '{"items": [{"price": 4, "count": 3}]}'
//	curl localhost:8080/order1/payment -d '{"amount": 20}'
//	curl localhost:8080/order1
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

//go:embed order.lua
var bundled string

func main() {
	var (
		listen = flag.String("listen", "localhost:8080", "where to serve")
		folder = flag.String("data", "workflows.data", "the folder for saved workflows and their results")
		script = flag.String("script", "", "the Lua file that new workflows run (default: the bundled order.lua)")
	)
	flag.Parse()
	if err := run(*listen, *folder, *script); err != nil {
		log.Fatal(err)
	}
}

func run(listen, folder, script string) error {
	name, source := "order.lua", bundled
	if script != "" {
		text, err := os.ReadFile(script)
		if err != nil {
			return err
		}
		name, source = script, string(text)
	}
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	e, err := openEngine(store(folder), name, source)
	if err != nil {
		return err
	}
	fmt.Printf("http://%v\n", listener.Addr())
	server := &http.Server{Handler: e.routes(), ReadTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
		err = server.Shutdown(context.Background())
	}
	return errors.Join(err, e.close())
}
