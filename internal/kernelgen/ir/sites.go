package ir

import "go/token"

// MaxSites is how many a device's fault word has room for.
const MaxSites = 1<<14 - 1

// Sites numbers the places where a kernel can panic, for all its printers.
type Sites struct {
	All   []Site
	index map[Site]int
	// Line returns the start of the line that has a position.
	Line func(token.Pos) token.Pos
}

// Index returns a site's place in All, where it is added if it is new.
func (s *Sites) Index(site Site) int {
	index, known := s.index[site]
	if known {
		return index
	}
	if len(s.All) == MaxSites {
		Refuse(site.Pos, "the kernel can panic in more than %d places: divide it into several", MaxSites)
	}
	if s.index == nil {
		s.index = map[Site]int{}
	}
	s.index[site] = len(s.All)
	s.All = append(s.All, site)
	return s.index[site]
}
