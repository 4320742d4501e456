package tenure

import (
	"errors"
	"io"
	"reflect"

	"github.com/tenure/tenure/internal/object"
)

// relaySize is the most that passes through Go memory at a time.
const relaySize = 32 << 10

// WriteTo writes a tail of bytes to w, with the object pinned and the thread parked. A file or a
// connection from package os or net reads the heap's memory itself; any other writer gets a copy, a
// piece at a time. May collect.
func (v Value) WriteTo(w io.Writer) (written int64, err error) {
	err = v.lend((*Thread).bytesOf, func(tail []byte) error {
		relay := relayFor(w, tail)
		for rest := tail; len(rest) > 0; rest = tail[written:] {
			piece := rest
			if relay != nil {
				piece = relay[:copy(relay, rest)]
			}
			n, err := w.Write(piece)
			if written += int64(n); err != nil {
				return err
			}
			if n != len(piece) {
				return io.ErrShortWrite
			}
		}
		return nil
	})
	return written, err
}

// ReadFrom reads from r until a tail of bytes is full or r ends, as WriteTo writes. May collect.
func (v Value) ReadFrom(r io.Reader) (read int64, err error) {
	err = v.lend((*Thread).mutableBytesOf, func(tail []byte) error {
		relay := relayFor(r, tail)
		for rest := tail; len(rest) > 0; rest = tail[read:] {
			piece := rest
			if relay != nil {
				piece = relay[:min(len(relay), len(rest))]
			}
			n, err := r.Read(piece)
			if relay != nil {
				copy(rest, piece[:n])
			}
			if read += int64(n); err == io.EOF {
				break
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	return read, err
}

// relayFor gives a buffer, unless stream is known to pass its argument to the kernel and keep
// nothing. Any other could hold on to the heap's memory. The types go by name so that this package
// does not link net.
func relayFor(stream any, tail []byte) []byte {
	if t := reflect.TypeOf(stream); t != nil && t.Kind() == reflect.Pointer {
		switch [2]string{t.Elem().PkgPath(), t.Elem().Name()} {
		case [2]string{"os", "File"}, [2]string{"net", "TCPConn"}, [2]string{"net", "UnixConn"}, [2]string{"net", "UDPConn"}:
			return nil
		}
	}
	return make([]byte, min(len(tail), relaySize))
}

// lend runs use on an object's bytes with the thread parked. They stay in place even if the heap is
// closed meanwhile.
func (v Value) lend(bytesOf func(*Thread, object.Ref) []byte, use func([]byte) error) (err error) {
	tail, obj := v.beginLoan(bytesOf)
	defer func() {
		if failure := v.endLoan(obj); failure != nil {
			err = errors.Join(err, failure)
		}
	}()
	return v.scope().Park(func() error { return use(tail) })
}

func (v Value) beginLoan(bytesOf func(*Thread, object.Ref) []byte) ([]byte, object.Ref) {
	t, obj, _ := v.hold()
	defer t.release()
	tail := bytesOf(t, obj)
	t.core.Pin(obj)
	t.core.Lend()
	return tail, obj
}

// endLoan leaves the pin where the thread cannot run: the heap is closed, or the thread was shared.
func (v Value) endLoan(obj object.Ref) (err error) {
	t := v.thread
	t.holdAnyway()
	defer t.release()
	if t.halted == nil && len(t.scopes) > 0 {
		err = t.core.Unpin(obj)
	}
	return errors.Join(err, t.core.EndLoan())
}
