package persist_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/persist"
)

type account struct{ balance int }

var accounts = &lua.Class[*account]{
	Name:    "Account",
	Methods: map[string]lua.Func{"deposit": lua.Wrap(func(a *account, n int) int { a.balance += n; return a.balance })},
	Fields:  map[string]lua.Field{"balance": {Get: lua.Wrap(func(a *account) int { return a.balance })}},
	Save:    func(a *account) ([]byte, error) { return fmt.Append(nil, a.balance), nil },
	Restore: func(_ context.Context, data []byte) (*account, error) {
		balance, err := strconv.Atoi(string(data))
		return &account{balance}, err
	},
}

func ask(c lua.Call) error { return c.Suspend(c.Args(1)...) }

var names = map[string]any{"ask": ask, "Account": accounts}

// saveVersion1Program is how testdata/version1.saved was made.
func saveVersion1Program(t testing.TB) []byte {
	s := newState(t, lua.Options{Heap: small, Names: names, Stdin: strings.NewReader("read\nunread\n")}, "io.read()")
	check(errors.Join(s.SetGlobal("ask", ask), s.SetGlobal("null", lua.Null())))
	frozen := must(s.ValueOf([]int{1, 2}))
	check(frozen.Freeze())
	must(s.Keep(frozen, "frozen"))
	program := must(s.LoadString(background, "version1.lua", string(must(os.ReadFile("testdata/version1.lua")))))
	_, _, err := must(s.StartMain(program, must(accounts.New(s, &account{100})))).Run(background, 0)
	check(err)
	return save(s)
}

func expectVersion1Program(t *testing.T, r io.Reader) {
	var out strings.Builder
	s := must(lua.Restore(background, r, lua.Options{Heap: small, Names: names, Stdout: &out}))
	task := must(s.Tasks())[0]
	request := must(task.Request())
	check(task.Answer(lua.String("answer")))
	results, status, err := task.Run(background, 0)
	frozen := must(s.Resolve(must(s.Kept("frozen"))))
	got := fmt.Sprintf("%v %v %v %v %s %v", request, results, status, err, must(frozen.MarshalJSON()), frozen.Append(lua.Int(3)))
	check(errors.Join(s.Heap().Verify(), s.Close(background)))
	const want = "[question 1152921504606846976] [one|answer|closed|two three 2|a first|b second|1|2|3|4|5|" +
		"true 0.5 -9223372036854775808 80 false true 1|50 failed 105 105 3 unread] done <nil> [1,2] attempt to modify a frozen table"
	if got != want || out.String() != "finalized\n" {
		t.Errorf("got  %s\nwant %s\nand it prints %q", got, want, &out)
	}
}

// The file must never be made again: it stands for all that the first release has written.
func TestAFileOfVersion1ResumesAndFinishes(t *testing.T) {
	expectVersion1Program(t, bytes.NewReader(must(os.ReadFile("testdata/version1.saved"))))
}

func TestTheSameProgramSavedTodayResumesAndFinishes(t *testing.T) {
	expectVersion1Program(t, iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(saveVersion1Program(t)))))
}

func TestAFileShowsNothingOfAddressesOrSeeds(t *testing.T) {
	file := saveVersion1Program(t)
	again := save(restore(t, file, lua.Options{Heap: stressed, Names: names}))
	if !bytes.Equal(again, file) {
		t.Errorf("a file of %d bytes is restored, and saved as another of %d", len(file), len(again))
	}
}

// testdata/version1.txt has what files of version 1 call each thing. A release may add to these lists.
func TestTheNamesAndOperationsOfVersion1AreUnchanged(t *testing.T) {
	known := slices.Concat(persist.LibraryNames(false), persist.LibraryNames(true), persist.BuiltinNames())
	for op := range bytecode.OpCount {
		known = append(known, fmt.Sprintf("operation %d: %v", op, op))
	}
	lines := strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/version1.txt")))), "\n")
	for _, line := range lines {
		if !slices.Contains(known, line) {
			t.Errorf("this release has no %s", line)
		}
	}
	for _, line := range known {
		if !slices.Contains(lines, line) {
			t.Errorf("testdata/version1.txt lacks %s", line)
		}
	}
}

func restoreError(file []byte) error {
	s, err := lua.Restore(background, bytes.NewReader(file), lua.Options{Heap: small, Names: names})
	if err == nil {
		_ = s.Close(ended)
	}
	return err
}

func TestEveryCutAndEveryFlippedBitIsAnError(t *testing.T) {
	file := save(newState(t, lua.Options{Heap: small}, "x = {1}"))
	for i := range file {
		flipped := bytes.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		for _, bad := range [][]byte{file[:i], flipped} {
			if err := restoreError(bad); !errors.Is(err, lua.ErrNotRestorable) {
				t.Fatalf("at byte %d: %v", i, err)
			}
		}
	}
}

func TestAnErrorSaysWhatIsWrongWithAFile(t *testing.T) {
	file := string(save(newState(t, lua.Options{Heap: small}, `x = ("0123456789"):rep(20000)`)))
	const header, block = 16, 4 + 64<<10 + 4
	for want, bad := range map[string]string{
		"is empty":               "",
		"is not a saved state":   "print 'hello'\n",
		"line ends":              strings.ReplaceAll(file, "\r\n", "\n"),
		"has format 2":           file[:12] + "\x02" + file[13:],
		"is cut short":           file[:header+block],
		"a checksum is wrong":    file[:header+block] + file[header+2*block:],
		"more after the state":   string(withChecksums(append(payloadOf([]byte(file)), 0))),
		"ends within the state":  string(withChecksums(payloadOf([]byte(file))[:1000])),
		`no library object "_H"`: string(withChecksums(bytes.Replace(payloadOf([]byte(file)), []byte("_G"), []byte("_H"), 1))),
	} {
		if err := restoreError([]byte(bad)); !errors.Is(err, lua.ErrNotRestorable) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRestoreReadsNoFurtherThanItsFile(t *testing.T) {
	options := lua.Options{Heap: small}
	files := bytes.NewBuffer(append(save(newState(t, options, "x = 1")), save(newState(t, options, "x = 2"))...))
	for _, want := range []string{"1", "2"} {
		s := must(lua.Restore(background, files, options))
		expect(t, s, "return x", want)
		check(s.Close(background))
	}
}

func TestTheErrorOfAReaderIsTheRestores(t *testing.T) {
	file := save(newState(t, lua.Options{Heap: small}, `x = ("0123456789"):rep(20000)`))
	for _, n := range []int{0, 20, 100_000} {
		_, err := lua.Restore(background, io.MultiReader(bytes.NewReader(file[:n]), iotest.ErrReader(fs.ErrPermission)), lua.Options{Heap: small})
		if !errors.Is(err, fs.ErrPermission) || errors.Is(err, lua.ErrNotRestorable) {
			t.Errorf("after %d bytes: %v", n, err)
		}
	}
}
