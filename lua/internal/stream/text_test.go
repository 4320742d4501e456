package stream

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
)

func TestTextModeChangesLineEndsWhereverTheBufferEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		letters := make([]byte, random.IntN(3*BufferSize))
		for i := range letters {
			letters[i] = "\r\r\nx"[random.IntN(4)]
		}
		text := string(letters)
		var written strings.Builder
		f := FromWriter(&written, nil, FullBuffering)
		f.SetText(true)
		must(f.Write(letters))
		must(f.Close())
		expect(t, written.String() == strings.ReplaceAll(text, "\n", "\r\n"), true)

		wrap := []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader, iotest.HalfReader}[random.IntN(3)]
		f = FromReader(wrap(strings.NewReader(text)), nil)
		f.SetText(true)
		var read []byte
		for err := error(nil); err == nil; {
			var piece []byte
			if limit := random.IntN(6); limit == 5 {
				piece, _, err = f.ReadLinePiece()
			} else if piece, err = f.ReadPiece(limit); err == nil {
				expect(t, len(piece) <= limit && len(piece) >= min(limit, 1), true)
			}
			read = append(read, piece...)
		}
		expect(t, string(read) == strings.ReplaceAll(text, "\r\n", "\n"), true)
	}
}

func TestPositionsInATextFileAreTheFilesOwn(t *testing.T) {
	f, long := must(Temporary()), strings.Repeat("x", BufferSize-6)
	f.SetText(true)
	must(f.Write([]byte("one\n" + long + "\nend"))) // the second CR is the buffer's last byte
	must(f.Seek(0, io.SeekStart))
	expect(t, string(must(f.ReadPiece(3)))+string(must(f.ReadPiece(1))), "one\n")
	expect(t, string(must(f.ReadPiece(BufferSize))), long)
	expect(t, must(f.Seek(0, io.SeekCurrent)), BufferSize-1)
	expect(t, rest(f), "\nend")
	must(f.Close())
}
