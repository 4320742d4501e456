package persist_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

// withChecksums makes a file of a payload, from docs/saved-format.md alone.
func withChecksums(payload []byte) []byte {
	file, sum := []byte("\x89TnrSave\r\n\x1a\n\x01\x00\x00\x00"), crc32.New(crc32.MakeTable(crc32.Castagnoli))
	sum.Write(file)
	for _, block := range append(slices.Collect(slices.Chunk(payload, 64<<10)), nil) {
		framed := append(binary.LittleEndian.AppendUint32(nil, uint32(len(block))), block...)
		sum.Write(framed)
		file = binary.LittleEndian.AppendUint32(append(file, framed...), sum.Sum32())
	}
	return file
}

func payloadOf(file []byte) (payload []byte) {
	for rest := file[16:]; len(rest) > 0; {
		n := binary.LittleEndian.Uint32(rest)
		payload, rest = append(payload, rest[4:4+n]...), rest[8+n:]
	}
	return payload
}

// seeds gives the payloads of some of the pauses of each script.
func seeds(t testing.TB, every int) (payloads [][]byte) {
	for name, source := range observableScripts() {
		s := newState(t, lua.Options{Heap: small, Grants: lua.GrantAll, Compat: isCompat(name)}, "")
		task := must(s.StartMain(must(s.LoadString(background, "program", source))))
		for pause := 1; task.Status() != lua.TaskDone; pause++ {
			if _, _, _ = task.Run(background, 1); pause%every == 0 {
				payloads = append(payloads, payloadOf(save(s)))
			}
		}
		check(s.Close(ended))
	}
	return append(payloads, payloadOf(must(os.ReadFile("testdata/version1.saved"))))
}

// exercise runs whatever a state has, and ignores its errors.
func exercise(ctx context.Context, s *lua.State) {
	for _, task := range must(s.Tasks()) {
		for range 4 {
			if _, status, _ := task.Run(ctx, 500); status == lua.TaskSuspended {
				_ = task.Answer(lua.Int(1))
			}
		}
	}
	left := 100
	var use func(key, v lua.Value) error
	use = func(key, v lua.Value) error {
		if left--; left < 0 {
			return errors.New("enough")
		}
		switch v.Type() {
		case lua.TypeThread:
			_, _, _ = s.Resume(ctx, v, key)
			_ = s.CloseCoroutine(ctx, v)
		case lua.TypeFunction:
			_, _ = s.Call(ctx, v, key)
		case lua.TypeTable:
			_, _ = v.Len()
			_ = v.Set(lua.String("key2"), v)
			return v.Range(use)
		}
		return nil
	}
	_ = use(lua.Nil(), must(s.Globals()))
}

// restoreAnything reports whether the payload was one of a state.
func restoreAnything(t *testing.T, payload []byte) bool {
	options := lua.Options{
		Heap: tenure.Config{Limit: tenure.MiB, Ceiling: tenure.MiB}, Names: names, MaxSteps: 100_000, Grants: lua.GrantDebug | lua.GrantBinaryChunks,
	}
	ctx, cancel := context.WithTimeout(background, time.Minute)
	defer cancel()
	s, err := lua.Restore(ctx, bytes.NewReader(withChecksums(payload)), options)
	if err != nil {
		if !errors.Is(err, lua.ErrNotRestorable) && !errors.Is(err, lua.ErrOutOfMemory) {
			t.Fatal(err)
		}
		return false
	}
	check(s.Heap().Verify())
	exercise(ctx, s)
	check(errors.Join(s.Heap().Verify(), s.Heap().Collect(2), s.Heap().Verify()))
	if again, err := lua.Restore(ctx, bytes.NewReader(save(s)), options); err == nil {
		check(again.Close(ended))
	} else if !errors.Is(err, lua.ErrOutOfMemory) {
		t.Fatalf("what was saved again cannot be restored: %v", err)
	}
	if _ = s.Close(ctx); ctx.Err() != nil {
		t.Fatal("it hangs")
	}
	return true
}

// Run it with -fuzzminimizetime 0, or it spends its time shortening inputs that are only interesting.
func FuzzRestore(f *testing.F) {
	for _, payload := range seeds(f, 16) {
		f.Add(payload)
	}
	f.Fuzz(func(t *testing.T, payload []byte) { restoreAnything(t, payload) })
}

var (
	mutations    = flag.Int("mutations", 1000, "how many made-up files to restore")
	mutationSeed = flag.Uint64("seed", 1, "of those")
)

// Small changes to small numbers reach further than the fuzzer's do: most leave a file that can be read to its end.
func TestMadeUpFilesBreakNothing(t *testing.T) {
	payloads, random, restored := seeds(t, 3), rand.New(rand.NewPCG(*mutationSeed, 0)), 0
	var payload []byte
	defer func() {
		if panicked := recover(); panicked != nil || t.Failed() {
			t.Fatalf("%v\n%s\nfor the payload %q", panicked, debug.Stack(), payload)
		}
	}()
	for range *mutations {
		payload = bytes.Clone(payloads[random.IntN(len(payloads))])
		for range 1 + random.IntN(3) {
			at := len(payload) - 1 - random.IntN(1+random.IntN(len(payload))) // the coroutines are near the end
			payload[at] = [...]byte{payload[at] + 1, payload[at] - 1, payload[at] + 2, byte(random.IntN(12)), byte(random.IntN(128))}[random.IntN(5)]
		}
		if restoreAnything(t, payload) {
			restored++
		}
	}
	if t.Logf("%d of %d were restored", restored, *mutations); restored < *mutations/20 {
		t.Error("that is too few to show anything")
	}
}
