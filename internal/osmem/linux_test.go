//go:build linux

package osmem

import "testing"

// No kernel aligns a mapping that is smaller than a huge page.
func TestEveryReservationIsAlignedForHugePages(t *testing.T) {
	for _, size := range []int{PageSize, 3 * PageSize, HugePageSize, HugePageSize + PageSize, 5 * HugePageSize} {
		b, err := Reserve(size)
		if err != nil {
			t.Fatal(err)
		}
		if address(b)%HugePageSize != 0 || len(b) != size {
			t.Errorf("%d bytes gave %d at %#x", size, len(b), address(b))
		}
		b[0], b[size-1] = 1, 1
		if Release(b); b[0]|b[size-1] != 0 {
			t.Errorf("%d released bytes are not zero", size)
		}
		if err := Free(b); err != nil {
			t.Error(err)
		}
	}
}
