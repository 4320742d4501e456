package stream

import (
	"bytes"
	"runtime"
)

// HasTextMode reports whether the system's text files end their lines with CRLF.
const HasTextMode = runtime.GOOS == "windows"

// In text mode the buffer has the file's own bytes, so that positions are the file's. Line ends are
// changed on their way between it and the caller. Input never ends in the middle of a CRLF: a CR that
// comes last is held back until what follows it is known.

var crlf = []byte("\r\n")

// SetText makes a new File write each '\n' as CRLF, and read each CRLF as '\n'.
func (f *File) SetText(isText bool) { f.isText = isText }

// putText buffers as much of data as fits.
func (f *File) putText(data []byte) (n int) {
	room := f.storage()[:]
	for ; n < len(data) && f.pending+len(crlf) <= len(room); n++ {
		if data[n] == '\n' {
			room[f.pending] = '\r'
			f.pending++
		}
		room[f.pending] = data[n]
		f.pending++
	}
	return n
}

// textPiece gives the length of the buffered input that can be read as it is, after dropping the CR of
// a CRLF that it starts with.
func (f *File) textPiece(limit int) int {
	if bytes.HasPrefix(f.buffer[f.next:f.end], crlf) {
		f.next++
	}
	if i := bytes.Index(f.buffer[f.next:min(f.next+limit+1, f.end)], crlf); i >= 0 {
		return i
	}
	return min(limit, f.Buffered())
}

// textLine changes the end of a line that has been read.
func textLine(line []byte) []byte {
	if body, found := bytes.CutSuffix(line, crlf); found {
		return append(body, '\n')
	}
	return line
}
