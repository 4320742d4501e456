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
)

// maxValue keeps a request that cannot fit from emptying the cache as it tries.
const maxValue = 1 << 20

var errBadRequest = fmt.Errorf("want GET KEY, or PUT KEY SIZE with a size up to %d", maxValue)

// serve answers each connection on a goroutine and a thread of its own.
func (c *cache) serve(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			err := c.withThread(conn.RemoteAddr().String(), func(t *tenure.Thread) error { return c.converse(t, conn) })
			// If these fail the client has gone, and there is nobody to tell.
			if err != nil {
				_, _ = fmt.Fprintln(conn, "ERROR", err)
			}
			_ = conn.Close()
		}()
	}
}

func (c *cache) converse(t *tenure.Thread, conn net.Conn) error {
	in := bufio.NewReader(conn)
	for {
		line, err := in.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = c.answer(t, strings.Fields(string(line)), in, conn)
		}
		if err != nil {
			return err
		}
	}
}

func (c *cache) answer(t *tenure.Thread, words []string, in io.Reader, conn net.Conn) error {
	reply := func(size int) error {
		_, err := fmt.Fprintln(conn, size)
		return err
	}
	if len(words) == 2 && strings.EqualFold(words[0], "GET") {
		return c.get(t, words[1], reply, conn)
	}
	if len(words) != 3 || !strings.EqualFold(words[0], "PUT") {
		return errBadRequest
	}
	size, err := strconv.Atoi(words[2])
	if err != nil || size < 0 || size > maxValue {
		return errBadRequest
	}
	if err := c.put(t, words[1], size, in); err != nil {
		return err
	}
	return reply(size)
}
