package stream

import (
	"io"
	"io/fs"
	"os"
)

// Windows has no poll for pipes and consoles.

func (w Watch) fileReader(file *os.File) io.Reader { return &stoppableReader{source: file, watch: w} }

func (w Watch) fileWriter(file *os.File, _ fs.FileMode) io.Writer {
	return &stoppableWriter{target: file, watch: w}
}
