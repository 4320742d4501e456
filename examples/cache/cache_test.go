package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/examples/cache/store"
	"github.com/tenure/tenure/stats"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type client struct {
	*net.TCPConn
	in *bufio.Reader
}

func start(t *testing.T) (*tenure.Heap, func() client) {
	const limit = 4 * tenure.MiB
	heap := must(tenure.New(tenure.Config{Limit: limit, Verify: true}))
	cache := must(store.New(heap, limit))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = serve(cache, listener) }()
	t.Cleanup(func() { _, _ = listener.Close(), heap.Close() })
	return heap, func() client {
		conn := must(net.Dial("tcp", listener.Addr().String())).(*net.TCPConn)
		t.Cleanup(func() { _ = conn.Close() })
		return client{conn, bufio.NewReader(conn)}
	}
}

func (c client) ask(request string) string {
	must(io.WriteString(c, request))
	return strings.TrimSpace(must(c.in.ReadString('\n')))
}

func valueOf(key string) string { return strings.Repeat(key, 4000) }

func TestClientsShareACacheThatStaysWithinItsLimit(t *testing.T) {
	heap, dial := start(t)
	var group sync.WaitGroup
	for n := range 4 {
		group.Go(func() {
			conn, hits := dial(), 0
			for i := range 200 {
				key := fmt.Sprint(n, "/", i)
				if reply := conn.ask(fmt.Sprintf("PUT %s %d\n%s", key, len(valueOf(key)), valueOf(key))); reply != fmt.Sprint(len(valueOf(key))) {
					t.Errorf("PUT got %q", reply)
					return
				}
				for _, key := range []string{key, fmt.Sprint((n+1)%4, "/", i/2)} {
					if conn.ask("get "+key+"\r\n") == "-1" {
						continue
					}
					got := make([]byte, len(valueOf(key)))
					must(io.ReadFull(conn.in, got))
					if hits++; string(got) != valueOf(key) {
						t.Errorf("%s has changed", key)
					}
				}
			}
			if hits < 150 {
				t.Errorf("only %d hits", hits)
			}
		})
	}
	group.Wait()
	s := must(heap.Stats(stats.WantCounts | stats.WantMemory))
	if s.Counts.Refusals > 0 || s.Memory.Allocated < 2*s.Memory.Limit || s.Memory.PeakCommitted > s.Memory.Limit {
		t.Errorf("the cache did not turn over within its limit: %+v", s)
	}
}

func TestBadRequestsLoseNothing(t *testing.T) {
	_, dial := start(t)
	dial().ask("PUT k 3\nold")
	for _, request := range []string{"\n", "PUT k -1\n", "PUT k 99999999999\n", "PUT k 5\nne"} {
		conn := dial()
		must(io.WriteString(conn, request))
		must(0, conn.CloseWrite())
		if reply := must(conn.in.ReadString('\n')); !strings.HasPrefix(reply, "ERROR") {
			t.Errorf("%q got %q", request, reply)
		}
	}
	if size := dial().ask("GET k\n"); size != "3" {
		t.Errorf("the old value has the size %s", size)
	}
}
