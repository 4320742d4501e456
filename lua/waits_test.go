package lua_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/lua"
)

// eachPipe tests with the system's pipe and with Go's.
func eachPipe(t *testing.T, test func(t *testing.T, r io.ReadCloser, w io.WriteCloser)) {
	t.Run("os", func(t *testing.T) {
		t.Parallel()
		r, w, err := os.Pipe()
		check(err)
		t.Cleanup(func() { _, _ = w.Close(), r.Close() })
		test(t, r, w)
	})
	t.Run("io", func(t *testing.T) {
		t.Parallel()
		r, w := io.Pipe()
		t.Cleanup(func() { _ = w.Close() })
		test(t, r, w)
	})
}

// expectTimeout runs a script that must wait until its context ends.
func expectTimeout(t *testing.T, s *lua.State, source string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(background, 300*time.Millisecond)
	defer cancel()
	expectError(t, second(s.RunString(ctx, "test", source)), context.DeadlineExceeded)
}

func TestAContextEndsAReadAndLeavesItsInput(t *testing.T) {
	long := strings.Repeat("x", 20_000)
	for _, c := range []struct{ formats, before string }{
		{"", ""}, {"'l'", "half a li"}, {"'L'", long}, {"'a'", "one\ntwo\n"}, {"10", "12345"}, {"0", ""}, {"'n'", " \n0x1"},
		{"'n', 'l', 'L', 2, 'n', 'n'", " 1.50 one\ntwo\nab\t7  8"},
	} {
		t.Run(c.formats, func(t *testing.T) {
			t.Parallel()
			eachPipe(t, func(t *testing.T, r io.ReadCloser, w io.WriteCloser) {
				options := stressed
				options.Stdin = r
				s, resume := newState(t, options), make(chan struct{})
				go func() {
					_, _ = io.WriteString(w, c.before)
					<-resume
					_, _ = io.WriteString(w, "after")
					_ = w.Close()
				}()
				expectTimeout(t, s, "pcall(io.read"+strings.TrimSuffix(", "+c.formats, ", ")+")")
				expectTimeout(t, s, "io.read('a')")
				close(resume)
				expect(t, s, "return io.read('a')", c.before+"after")
			})
		})
	}
}

func TestAContextEndsTheLoadingOfStdin(t *testing.T) {
	r, w := io.Pipe()
	s := newState(t, lua.Options{Stdin: r})
	ctx, cancel := context.WithCancel(background)
	go func() {
		must(io.WriteString(w, "return 4"))
		time.Sleep(100 * time.Millisecond)
		cancel()
	}()
	expectError(t, second(s.LoadFile(ctx, "")), context.Canceled)
	go func() { _, _ = second(io.WriteString(w, "2")), w.Close() }()
	if got := must(s.CallOne(background, must(s.LoadFile(background, "")))); got.String() != "42" {
		t.Errorf("got %v", got)
	}
}

func TestInterruptEndsAReadAndCanBeCaught(t *testing.T) {
	eachPipe(t, func(t *testing.T, r io.ReadCloser, _ io.WriteCloser) {
		s := newState(t, lua.Options{Stdin: r})
		check(s.SetGlobal("interruptSoon", func() { time.AfterFunc(50*time.Millisecond, s.Interrupt) }))
		expect(t, s, "return pcall(function() interruptSoon() io.read() end)", "false interrupted!")
	})
}

func TestAContextEndsAWriteAndTheOutputFollows(t *testing.T) {
	eachPipe(t, func(t *testing.T, r io.ReadCloser, w io.WriteCloser) {
		s := newState(t, lua.Options{Stdout: w})
		expectTimeout(t, s, "n = 0 while true do io.write(('%07d\\n'):format(n)) n = n + 1 end")
		received := make(chan []byte)
		go func() { received <- must(io.ReadAll(r)) }()
		written := eval(s, "('%07d'):format(n)").String() // this line may have been begun
		var want strings.Builder
		for i := 0; !strings.HasSuffix(want.String(), written+"\n"); i++ {
			fmt.Fprintf(&want, "%07d\n", i)
		}
		check(s.Close(background))
		check(w.Close())
		if got := strings.ReplaceAll(string(<-received), "\r", ""); !strings.HasPrefix(want.String(), got) || len(got) < want.Len()-len(written)-1 {
			t.Errorf("got %d bytes, want %d", len(got), want.Len())
		}
	})
}

func TestAContextEndsTheWaitOfTheLastFlushAndOfClose(t *testing.T) {
	r, w := io.Pipe()
	defer func() { check(r.Close()) }()
	s := newState(t, lua.Options{Stdout: w})
	expectTimeout(t, s, "io.write('unread')")
	ctx, cancel := context.WithTimeout(background, 50*time.Millisecond)
	defer cancel()
	expectMessage(t, s.Close(ctx), "gave up waiting")
}

func TestOnOutputErrorCanStopAScriptAtTheWrite(t *testing.T) {
	r, w := io.Pipe()
	check(r.Close())
	ctx, cancel := context.WithCancelCause(background)
	s := newState(t, lua.Options{Stdout: w, OnOutputError: cancel})
	if _, err := s.RunString(ctx, "test", "pcall(print, 1) wentOn = true"); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
	expect(t, s, "return wentOn", "nil")
}
