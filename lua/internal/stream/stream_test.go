package stream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/recorded"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func proceed() Stop { return Proceed }

func rest(f *File) (text string) {
	for {
		piece, _, err := f.ReadLinePiece()
		if err != nil {
			return text
		}
		text += string(piece)
	}
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNumeralsMatchReference(t *testing.T) {
	recorded.Check(t, "numeral", func(c recorded.Case) (string, error) {
		f := FromReader(iotest.DataErrReader(iotest.OneByteReader(strings.NewReader(c[0]))), nil)
		for done := false; !done; {
			_, done, _ = f.ReadSpacePiece()
		}
		text, err := f.AppendNumeral(nil)
		_, ok := number.Parse(text)
		return fmt.Sprint(ok, ",", rest(f)), err
	})
}

func TestReadsWritesAndSeeksShareOnePosition(t *testing.T) {
	f, tail := must(Temporary()), strings.Repeat("x", 3*BufferSize)
	must(f.Write([]byte("one\ntwo\n" + tail)))
	must(f.Seek(0, io.SeekStart))
	expect(t, string(must(f.ReadPiece(4))), "one\n")
	must(f.Write([]byte("TW")))
	expect(t, string(must(f.ReadPiece(1))), "o")
	expect(t, must(f.Seek(-6, io.SeekCurrent)), 1)
	expect(t, rest(f), "ne\nTWo\n"+tail)
	must(f.Close())
}

func TestModesAndErrorsAreCs(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	for _, absent := range []string{name, filepath.Join(name, "below")} {
		_, err := Open(absent, "r", proceed)
		expect(t, fmt.Sprintln(Describe(err)), "No such file or directory 2\n")
	}
	_, err := Open(name, "rb+", proceed)
	expect(t, errors.Is(err, ErrMode), true)
	for _, mode := range []string{"w", "ab", "a+", "r+b"} {
		f := must(Open(name, mode, proceed))
		must(f.Seek(0, io.SeekStart))
		must(f.Write([]byte(mode[:1])))
		must(f.Close())
	}
	f := must(Open(name, "r", proceed))
	_, err = f.Write([]byte("x"))
	expect(t, fmt.Sprintln(Describe(err)), "Bad file descriptor 9\n")
	expect(t, rest(f), "raa")
	must(f.Close())
}

func TestBufferingDecidesWhenOutputLeaves(t *testing.T) {
	for buffering, want := range map[Buffering]string{FullBuffering: "", LineBuffering: "a\n", NoBuffering: "a\nb"} {
		var out strings.Builder
		f := FromWriter(&out, nil, buffering)
		must(f.Write([]byte("a\n")))
		must(f.Write([]byte("b")))
		expect(t, out.String(), want)
	}
}

func TestProcessesReportHowTheyEnded(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are sh's")
	}
	var out strings.Builder
	ctx, cancel := context.WithCancel(t.Context())
	shell := Shell{Stdout: &out, Job: NewJob(ctx), Watch: proceed}
	expect(t, must(shell.Execute("kill -s HUP $$")), Status{Signaled: true, Code: 1})
	f := must(shell.Popen("echo hi; exit 3", "r"))
	expect(t, rest(f), "hi\n")
	expect(t, must(f.Close()), Status{Code: 3})
	f = must(shell.Popen("cat", "w"))
	must(f.Write([]byte("sent")))
	must(f.Close())
	expect(t, out.String(), "sent")
	f = must(shell.Popen("exec sleep 20", "r"))
	cancel()
	expect(t, rest(f), "")
	expect(t, must(f.Close()).Signaled, true)
}

func TestSeeksAndReadsFollowAModel(t *testing.T) {
	content := make([]byte, 3*BufferSize+100)
	for i := range content {
		content[i] = byte(i % 251)
	}
	name := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(name, content, 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(name, "rb", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Abandon()
	model, random := bytes.NewReader(content), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		whence, reach := random.IntN(3), []int64{3, 300, int64(len(content)) + BufferSize}[random.IntN(3)]
		offset := random.Int64N(2*reach) - reach
		want, wantErr := model.Seek(offset, whence)
		got, ok := f.TrySeek(offset, whence, random.IntN(8) == 0)
		if err = nil; !ok {
			got, err = f.Seek(offset, whence)
		}
		if (err == nil) != (wantErr == nil) || err == nil && got != want {
			t.Fatalf("seek(%d, %d): got %d, %v; want %d, %v", offset, whence, got, err, want, wantErr)
		}
		for range random.IntN(3) {
			piece, err := f.ReadPiece(1 + random.IntN(BlockSize))
			next := make([]byte, max(len(piece), 1))
			if n, wantErr := model.Read(next); !bytes.Equal(piece, next[:n]) || !errors.Is(err, wantErr) {
				t.Fatalf("after %d: read %d bytes, %v; want %v", want, len(piece), err, wantErr)
			}
		}
	}
}
