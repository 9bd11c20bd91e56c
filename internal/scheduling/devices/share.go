package devices

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/coherence"
)

// The ranks on a host share out its devices. A launcher may show each rank other cards, and number them from 0 for each, so an
// index means nothing to another rank. Each rank therefore tells the others the identities of those that it sees,
// and all work out the same shares from that.

// Identity is equal for one device in every process on a host, and through every back end.
type Identity [16]byte

// identities returns that of each of a back end's devices. Those with no UUID are told apart by their model and their order.
func identities(backend string, drivers []device.Device) []Identity {
	all := make([]Identity, len(drivers))
	alike := map[string]int{}
	for i, driver := range drivers {
		info := driver.Info()
		all[i] = info.UUID
		if all[i] == (Identity{}) {
			digest := sha256.Sum256(fmt.Append(nil, backend, " ", alike[info.Model], " ", info.Model))
			copy(all[i][:], digest[:])
			alike[info.Model]++
		}
	}
	return all
}

// pool is a kind of device of which each rank should have one, because a codelet may run on no other kind.
type pool uint8

const (
	noPool pool = iota
	cudaCards
	openCLCards
	openCLCPUs
)

func poolOf(backend string, info device.Info) pool {
	switch {
	case backend == device.CUDA:
		return cudaCards
	case info.HostCPU:
		return openCLCPUs
	}
	return openCLCards
}

// Sighting is one device that a rank sees. Its fields are exported for package binary.
type Sighting struct {
	Pool     pool
	Identity Identity
}

// View is the devices that one rank would use if it had the host to itself. It has one size, so that ranks can gather theirs.
type View [coherence.MaxDevices]Sighting

// Survey loads the drivers of some back ends, and returns the view of a runtime that excludes some devices.
func Survey(backends []*device.Backend, exclude []string) View {
	var seen []Sighting
	for _, backend := range backends {
		if slices.Contains(exclude, backend.Name) {
			continue
		}
		drivers, _ := backend.Devices() // a codelet that needs them reports why there are none
		for i, identity := range identities(backend.Name, drivers) {
			if !slices.Contains(exclude, fmt.Sprint(backend.Name, i)) {
				seen = append(seen, Sighting{poolOf(backend.Name, drivers[i].Info()), identity})
			}
		}
	}
	var view View
	copy(view[:], seen)
	return view
}

// Encode returns the bytes of the view.
func (v *View) Encode() []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, v) // its size is fixed
	return encoded
}

// DecodeView undoes Encode.
func DecodeView(encoded []byte) (v View) {
	_, _ = binary.Decode(encoded, binary.LittleEndian, &v) // too few bytes leave it empty
	return v
}

// OthersShare returns the devices that a rank leaves to the others, given the views of all the ranks on its host.
// Every device goes to a rank that sees it. Several get the same one only if one of them would otherwise have none of that pool.
func OthersShare(views []View, rank int) (left []Identity) {
	users := map[Identity][]int{}
	for _, p := range []pool{cudaCards, openCLCards, openCLCPUs} {
		sharePool(views, p, users)
	}
	for _, s := range views[rank] {
		if s.Pool != noPool && !slices.Contains(users[s.Identity], rank) {
			left = append(left, s.Identity)
		}
	}
	return left
}

// sharePool adds to the ranks that use each device. A card keeps the users that it has from an earlier pool.
func sharePool(views []View, p pool, users map[Identity][]int) {
	var members []Identity
	seenBy := map[Identity][]int{}
	for rank := range views {
		for _, s := range views[rank] {
			if s.Pool != p {
				continue
			}
			if seenBy[s.Identity] == nil {
				members = append(members, s.Identity)
			}
			seenBy[s.Identity] = append(seenBy[s.Identity], rank)
		}
	}
	seenFrom := func(rank int) []Identity {
		return slices.DeleteFunc(slices.Clone(members), func(id Identity) bool { return !slices.Contains(seenBy[id], rank) })
	}
	held := make([]int, len(views))
	for _, id := range members {
		for _, rank := range users[id] {
			if slices.Contains(seenBy[id], rank) {
				held[rank]++
			}
		}
	}
	// The devices that few ranks see go first, while those ranks still have none.
	slices.SortStableFunc(members, func(a, b Identity) int { return len(seenBy[a]) - len(seenBy[b]) })
	for _, id := range members {
		if len(users[id]) == 0 {
			rank := slices.MinFunc(seenBy[id], func(a, b int) int { return cmp.Or(held[a]-held[b], len(seenFrom(a))-len(seenFrom(b))) })
			users[id] = []int{rank}
			held[rank]++
		}
	}
	for rank := range views {
		if seen := seenFrom(rank); held[rank] == 0 && len(seen) > 0 {
			id := slices.MinFunc(seen, func(a, b Identity) int { return len(users[a]) - len(users[b]) })
			users[id] = append(users[id], rank)
		}
	}
}

var errOthersShare = errors.New("it is left to other ranks on this host: name it in Config.Devices to use it")

// LeftToOthers returns why a device is left to the host's other ranks, or nil.
func (s *Set) LeftToOthers(d *Device) error {
	if slices.Contains(s.settings.OthersShare, d.identity) {
		return errOthersShare
	}
	return nil
}
