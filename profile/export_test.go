package profile

import "github.com/tenure/tenure/stats"

func (p *Profile) Interval() stats.Bytes { return p.interval }
