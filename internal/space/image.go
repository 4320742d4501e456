package space

import "slices"

// Image is a copy, in Go memory, of spaces that hold no young object.
type Image struct {
	Geometry Geometry
	swept    [2]sweptImage
	large    Large // without its region
	runs     [][]byte
	slivers  slivers
}

type sweptImage struct {
	data     []byte
	starts   []uint64
	free     freeLists
	occupied size
}

// Image copies the old spaces.
func (s *Spaces) Image() *Image {
	img := &Image{Geometry: s.Geometry, large: s.Large, slivers: slices.Clone(s.slivers)}
	for i, old := range s.SweptSpaces() {
		img.swept[i] = sweptImage{
			data:   old.copyUpTo(old.Top),
			starts: slices.Clone(s.Starts.Words(old.Filled())),
			free:   old.free, occupied: old.Occupied,
		}
	}
	img.large.Region, img.large.Runs = Region{}, slices.Clone(s.Large.Runs)
	for _, run := range s.Large.Runs {
		img.runs = append(img.runs, slices.Clone(s.Memory.Bytes(run.Lo, run.Hi)))
	}
	return img
}

// copyUpTo has zeroes for the holes, which some systems do not let anyone read.
func (r *Region) copyUpTo(end addr) []byte {
	data := make([]byte, end-r.Lo)
	for page := r.nextCommitted(r.Lo, end); page < end; page = r.nextCommitted(page+pageSize, end) {
		copy(data[page-r.Lo:], r.mem.Bytes(page, page+pageSize))
	}
	return data
}

// Size gives the bytes that the image holds.
func (img *Image) Size() size {
	return size(len(img.swept[0].data)+len(img.swept[1].data)) + img.large.ObjectPages + img.large.VectorsPages
}

// Restore fills empty spaces of the same geometry from img, or reports that it does not fit.
func (s *Spaces) Restore(img *Image) bool {
	for i, old := range s.SweptSpaces() {
		from := &img.swept[i]
		if len(from.data) == 0 {
			continue
		}
		run, ok := old.Claim(size(len(from.data)), size(len(from.data)))
		if !ok {
			return false
		}
		copy(s.Memory.Bytes(run.Lo, run.Hi), from.data)
		copy(s.Starts.Words(run), from.starts)
		old.free, old.Occupied = from.free, from.occupied
	}
	for i, run := range img.large.Runs {
		if !s.Large.SkipTo(run.Lo) || !s.Large.Commit(run.Lo, run.Hi) {
			return false
		}
		copy(s.Memory.Bytes(run.Lo, run.Hi), img.runs[i])
		s.Large.Runs = append(s.Large.Runs, run)
		s.Large.count(run)
	}
	s.slivers = append(s.slivers, img.slivers...)
	return true
}
