package tracefile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The two tasks of a message between ranks have these codelets, and one label. A send is traced as it begins, and a receive as it ends.
const (
	SendCodelet    = "cluster.Send"
	ReceiveCodelet = "cluster.Receive"
)

// messageLanes bounds the lanes from one rank to another, since hundreds of messages may be under way at once.
const messageLanes = 4

// joinMessages makes each receive follow its send, and adds a transfer between them. The tasks must be in their final order.
func (t *Trace) joinMessages(estimated bool) {
	sends := map[string]int32{}
	for i := range t.Tasks {
		if task := &t.Tasks[i]; task.Details != nil && t.Codelets[task.Codelet] == SendCodelet {
			sends[task.Label] = int32(i)
		}
	}
	byLink := map[Lane][]Transfer{}
	var links []Lane
	for i := range t.Tasks {
		receive := &t.Tasks[i]
		if receive.Details == nil || t.Codelets[receive.Codelet] != ReceiveCodelet {
			continue
		}
		send, found := sends[receive.Label]
		if !found {
			continue
		}
		sent := min(t.Tasks[send].End, receive.Start)
		receive.After = append(receive.After, send)
		receive.Ready = max(receive.Ready, sent)
		if receive.Error != "" || len(receive.Writes) == 0 {
			continue
		}
		link := linkBetween(t.Lanes[t.Tasks[send].Lane], t.Lanes[receive.Lane])
		if byLink[link] == nil {
			links = append(links, link)
		}
		byLink[link] = append(byLink[link], Transfer{
			Data: receive.Writes[0], Group: receive.Group, Bytes: t.Data[receive.Writes[0]].Bytes, Start: sent, End: receive.End,
			Message: &Message{Send: send, Receive: int32(i), Estimated: estimated},
		})
	}
	slices.SortFunc(links, func(a, b Lane) int { return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name)) })
	for _, link := range links {
		t.addMessages(link, byLink[link])
	}
}

func linkBetween(sender, receiver Lane) Lane {
	name := strings.TrimSuffix(sender.Device, " "+CPU) + " → " + strings.TrimSuffix(receiver.Device, " "+CPU)
	return Lane{Name: name, Kind: Link, From: sender.Device, Device: receiver.Device, Rank: receiver.Rank}
}

// addMessages gives lanes to a link's messages, which are in order of arrival. One that finds them all taken is queued on the first to be free.
func (t *Trace) addMessages(link Lane, messages []Transfer) {
	first := len(t.Lanes)
	var free []time.Duration // when each lane's last message arrived
	for _, x := range messages {
		lane := slices.IndexFunc(free, func(at time.Duration) bool { return at <= x.Start })
		switch {
		case lane >= 0:
		case len(free) < messageLanes:
			lane = len(free)
			free = append(free, x.Start)
			t.Lanes = append(t.Lanes, link)
			if lane > 0 {
				t.Lanes[first+lane].Name = fmt.Sprintf("%s (%d)", link.Name, lane+1)
			}
		default:
			lane = slices.Index(free, slices.Min(free))
			x.Queued = min(free[lane], x.End) - x.Start
			x.Start += x.Queued
		}
		x.Lane = int32(first + lane)
		free[lane] = x.End
		t.Transfers = append(t.Transfers, x)
	}
}
