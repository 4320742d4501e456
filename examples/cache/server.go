package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/examples/cache/store"
)

var errBadRequest = errors.New("want GET KEY, or PUT KEY SIZE")

// serve answers each connection on a goroutine of its own.
func serve(cache *store.Store, listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			// If these fail the client has gone, and there is nobody to tell.
			if err := (conversation{cache, bufio.NewReader(conn), conn}).run(); err != nil {
				_, _ = fmt.Fprintln(conn, "ERROR", err)
			}
			_ = conn.Close()
		}()
	}
}

type conversation struct {
	cache *store.Store
	in    *bufio.Reader
	out   net.Conn
}

func (c conversation) run() error {
	for {
		line, err := c.in.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = c.answer(strings.Fields(string(line)))
		}
		if err != nil {
			return err
		}
	}
}

func (c conversation) answer(words []string) error {
	if len(words) == 2 && strings.EqualFold(words[0], "GET") {
		return c.get(words[1])
	}
	if len(words) == 3 && strings.EqualFold(words[0], "PUT") {
		if size, err := strconv.Atoi(words[2]); err == nil && size >= 0 {
			return c.put(words[1], size)
		}
	}
	return errBadRequest
}

// get writes the value from where it lies in the heap.
func (c conversation) get(key string) error {
	found, err := c.cache.Get(key, func(value tenure.Value) error {
		err := c.reply(value.Len())
		if err == nil {
			_, err = value.WriteTo(c.out)
		}
		return err
	})
	if err == nil && !found {
		return c.reply(-1)
	}
	return err
}

func (c conversation) put(key string, size int) error {
	err := c.cache.Put(key, size, func(value tenure.Value) error {
		n, err := value.ReadFrom(c.in)
		if err == nil && n < int64(size) {
			return io.ErrUnexpectedEOF
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.reply(size)
}

func (c conversation) reply(size int) error {
	_, err := fmt.Fprintln(c.out, size)
	return err
}
