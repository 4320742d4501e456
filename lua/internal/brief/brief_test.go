package brief

import "testing"

func TestEveryByteOfAShortTextIsInItsKey(t *testing.T) {
	for n := 1; n <= MaxExact; n++ {
		for i := range n {
			text := make([]byte, n)
			blank := KeyOf(text)
			if text[i] = 0x80; KeyOf(text) == blank {
				t.Errorf("byte %d of %d is not", i, n)
			}
		}
	}
}
