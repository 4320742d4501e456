// Package analyser opens a Tenure trace or a JVM heap dump, and explains one of its snapshots.
//
//	f, err := analyser.Open(ctx, path, analyser.Options{})
//	defer f.Close()
//	r, err := f.Analyse(ctx, 0)
//	r.Suspects, r.ByType, r.BySite, r.Tree(2000)
package analyser

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/hprof"
	"github.com/tenure/tenure/trace"
)

// Format is a kind of file.
type Format string

// The formats.
const (
	FormatTrace Format = "trace"
	FormatHPROF Format = "hprof"
)

// GzipMagic is how a gzip file starts.
const GzipMagic = "\x1f\x8b"

// Options apply to all work on a file.
type Options struct {
	graph.Options
	Layout hprof.Layout
}

// File is a trace or a dump, which may be compressed with gzip.
type File struct {
	Name   string
	Format Format
	// Snapshots lists a trace's. What a dump holds is known only once it is analysed.
	Snapshots []Snapshot

	options   Options
	data      io.ReaderAt
	size      int64
	isGzipped bool
	cut       error
	refused   requests
	close     func() error
}

// Open opens a file, and lists a trace's snapshots. Its errors, and the File's, start with the path.
func Open(ctx context.Context, path string, options Options) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a directory", path)
	} else if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is a pipe or a device, and the analyser reads its input more than once: save it to a file", path)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f, err := OpenAt(ctx, path, file, info.Size(), options)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f.close = file.Close
	return f, nil
}

// OpenAt is Open for the size bytes of data.
func OpenAt(ctx context.Context, name string, data io.ReaderAt, size int64, options Options) (*File, error) {
	f := &File{Name: name, options: options, data: data, size: size, close: func() error { return nil }}
	err := f.identify(ctx)
	if err == nil && f.Format == FormatTrace {
		var census Census
		if err = f.copyTrace(ctx, "reading the trace", &census); errors.Is(err, trace.ErrCut) {
			f.cut, err = err, nil
		}
		f.Snapshots, f.refused = census.Snapshots, census.refused
	}
	if err != nil {
		return nil, f.named(err)
	}
	return f, nil
}

// Close releases the file. Results stay good.
func (f *File) Close() error { return f.close() }

func (f *File) named(err error) error { return fmt.Errorf("%s: %w", f.Name, err) }

func (f *File) identify(ctx context.Context) error {
	in, err := f.Read(ctx, "")
	if err != nil {
		return err
	}
	start, err := io.ReadAll(io.LimitReader(in, 16))
	if err != nil && len(start) == 0 {
		return err
	}
	begins := func(magic string) bool {
		return strings.HasPrefix(string(start), magic) || strings.HasPrefix(magic, string(start))
	}
	switch {
	case len(start) == 0:
		return errors.New("the file is empty")
	case begins(trace.Magic):
		f.Format = FormatTrace
	case begins(hprof.Magic):
		f.Format = FormatHPROF
	case !f.isGzipped && begins(GzipMagic):
		f.isGzipped = true
		return f.identify(ctx)
	default:
		return fmt.Errorf("neither a Tenure trace nor a JVM heap dump: %s", f.otherKind(string(start)))
	}
	return nil
}

func (f *File) otherKind(start string) string {
	for _, other := range [...]struct{ magic, what string }{
		{"PK\x03\x04", "a zip archive"}, {"\x28\xb5\x2f\xfd", "compressed with zstd"}, {"\xfd7zXZ", "compressed with xz"},
		{"BZh", "compressed with bzip2"}, {GzipMagic, "compressed twice"}, {"\x7fELF", "a program or a core dump"},
		{"FLR\x00", "a Java Flight Recorder file"}, {"\x00\x12portable heap", "an OpenJ9 portable heap dump"},
		{"go1.7 heap dump", "a Go heap dump"}, {`{"snapshot"`, "a V8 heap snapshot"}, {"\x1bLua", "a compiled Lua chunk"},
	} {
		if strings.HasPrefix(start, other.magic) {
			return "it is " + other.what
		}
	}
	if f.isGzipped {
		return fmt.Sprintf("it is a gzip file, such as a pprof profile, whose contents start with %+q", start)
	}
	return fmt.Sprintf("it starts with %+q", start)
}

// Read gives the file from its start, decompressed, and reports its progress as a phase.
func (f *File) Read(ctx context.Context, phase string) (io.Reader, error) {
	in := &watchedReader{ctx: ctx, file: f, phase: phase}
	if !f.isGzipped {
		return in, nil
	}
	unzipped, err := gzip.NewReader(bufio.NewReaderSize(in, 64<<10))
	if err != nil {
		return nil, fmt.Errorf("its gzip header: %w", err)
	}
	return unzipped, nil
}

func (f *File) copyTrace(ctx context.Context, phase string, sink trace.Sink) error {
	in, err := f.Read(ctx, phase)
	if err != nil {
		return err
	}
	reader, err := trace.NewReader(in)
	if err != nil {
		return err
	}
	return reader.Copy(sink)
}

// watchedReader reads a file as it was when opened, although it may still be growing.
type watchedReader struct {
	ctx    context.Context
	file   *File
	phase  string
	offset int64
}

func (r *watchedReader) Read(into []byte) (int, error) {
	f := r.file
	if err := r.ctx.Err(); err != nil {
		return 0, err
	} else if r.offset == f.size {
		return 0, io.EOF
	}
	if f.options.Progress != nil && r.phase != "" {
		f.options.Progress(r.phase, float64(r.offset)/float64(f.size))
	}
	n, err := f.data.ReadAt(into[:min(int64(len(into)), f.size-r.offset)], r.offset)
	r.offset += int64(n)
	return n, err
}
