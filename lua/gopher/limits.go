package lua

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

const (
	defaultLimit = tenure.GiB
	leastLimit   = 256 * tenure.KiB
	mostLimit    = 256 * tenure.GiB
	// usualCeiling is how far SetMx can raise a limit that the program has not chosen.
	usualCeiling = 4 * tenure.GiB
	// manyHeaps is the number past which address space is saved for more, with ceilings at the limits.
	manyHeaps = 2000
)

// sizeIn reads an environment variable, and gives 0 if it is not set.
func sizeIn(variable string, most stats.Bytes) (stats.Bytes, error) {
	text := os.Getenv(variable)
	if text == "" {
		return 0, nil
	}
	if size := bytesIn(text); size >= float64(leastLimit) && size <= float64(most) {
		return stats.Bytes(size), nil
	}
	return 0, fmt.Errorf("%s=%q is not a size from %v to %v: write one such as 64M or 1.5G", variable, text, leastLimit, most)
}

// bytesIn reads a size in binary units, as 64M, 64Mi, 64MB or "64 MiB". It gives 0 for any other text.
func bytesIn(text string) float64 {
	text = strings.ToLower(strings.TrimSpace(text))
	unit := strings.TrimLeft(text, "0123456789.")
	amount, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	if unit = strings.TrimSuffix(strings.TrimSpace(unit), "b"); err != nil {
		return 0
	}
	for power, prefix := range [...]string{"", "k", "m", "g", "t"} {
		if unit == prefix || power > 0 && unit == prefix+"i" {
			return math.Ldexp(amount, 10*power)
		}
	}
	return 0
}

// shared is the budget of all states that were made while TENURE_BUDGET had its present value.
var shared struct {
	sync.Mutex
	budget *tenure.Budget
	size   stats.Bytes
}

func sharedBudget() (*tenure.Budget, error) {
	size, err := sizeIn("TENURE_BUDGET", math.MaxInt64/2+1)
	if size == 0 {
		return nil, err
	}
	shared.Lock()
	defer shared.Unlock()
	if size != shared.size {
		budget, err := tenure.NewBudget(size)
		if err != nil {
			return nil, fmt.Errorf("TENURE_BUDGET: %w", err)
		}
		shared.budget, shared.size = budget, size
	}
	return shared.budget, nil
}

func configFor(o *Options) (config tenure.Config, err error) {
	if config.Limit, err = sizeIn("TENURE_MAX_HEAP", mostLimit); err != nil {
		return config, err
	} else if o.MaxHeap != 0 && (o.MaxHeap < leastLimit || o.MaxHeap > mostLimit) {
		return config, fmt.Errorf("the option MaxHeap is %v, and not from %v to %v", o.MaxHeap, leastLimit, mostLimit)
	}
	config.Limit = cmp.Or(o.MaxHeap, config.Limit, defaultLimit)
	config.Budget, err = sharedBudget()
	return config, err
}

// newHeap copies a template. Where memory or address space is short, it first has Go release the states that
// it has dropped, and then does with the lowest ceiling that the limit allows.
func newHeap(o *Options) (t *template, heap *tenure.Heap, err error) {
	config, err := configFor(o)
	if err != nil {
		return nil, nil, err
	}
	paceDroppedStates()
	usual := cmp.Or(o.MaxHeap, max(config.Limit, usualCeiling))
	if heapCount.Load() >= manyHeaps {
		usual = config.Limit
	}
	for i, ceiling := range [...]stats.Bytes{usual, usual, config.Limit} {
		if i == 1 {
			releaseDroppedStates()
		}
		if t, err = templateFor(ceiling); err == nil {
			if heap, err = t.image(o.SkipOpenLibs).NewHeap(config, func(host any) (any, error) { return host, nil }); err == nil {
				break
			}
		}
	}
	return t, heap, err
}

// SetMx sets the memory limit, in MiB. It goes no higher than Options.MaxHeap or, without that, than the larger
// of 4 GiB and TENURE_MAX_HEAP. A script that passes it gets an error, and the process goes on.
func (ls *LState) SetMx(mx int) {
	m := ls.m
	if ls != &m.main {
		ls.RaiseError("only the main thread can set a memory limit")
	} else if m.heap == nil || m.closing.Load() {
		return
	}
	most := min(cmp.Or(ls.Options.MaxHeap, mostLimit), m.heap.Ceiling())
	limit := min(max(stats.Bytes(min(max(mx, 0), int(mostLimit/tenure.MiB)))*tenure.MiB, leastLimit), most)
	if m.heap.SetLimit(limit) == nil {
		return
	}
	m.inspect(func() { m.shed() })
	if err := m.heap.SetLimit(limit); err != nil {
		ls.RaiseError("cannot limit the state to %v: %v", limit, err)
	}
}
