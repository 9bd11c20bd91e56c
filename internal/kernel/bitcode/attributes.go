package bitcode

import "strings"

// How an attribute is stored: its kind, its key, and what the kind adds.
const (
	plainAttribute       = 0
	numberAttribute      = 1
	untypedAttribute     = 5
	typedAttribute       = 6
	attributeGroupHeader = 2 // the group's number, and the parameter's
)

// attributeNames has the attributes that say something about an argument.
var attributeNames = map[uint64]string{3: "byval", 9: "noalias", 20: "readnone", 21: "readonly", 24: "signext", 34: "zeroext"}

// attributeGroup is some attributes of one parameter, which counts from 1.
type attributeGroup struct {
	param uint64
	spelt string
}

// attributes spells those in a list, by parameter. Lists count from 1.
func (m module) attributes(list uint64) map[uint64][]string {
	if list == 0 || list > uint64(len(m.attributeLists)) {
		return nil
	}
	spelt := map[uint64][]string{}
	for _, number := range m.attributeLists[list-1].operands {
		group := m.attributeGroups[number]
		if !m.budget.spend(operandCost + len(group.spelt)) {
			return nil
		}
		spelt[group.param] = append(spelt[group.param], group.spelt)
	}
	return spelt
}

// spellAttributeGroups returns the attribute groups as text, by their number.
func (m module) spellAttributeGroups() map[uint64]attributeGroup {
	groups := map[uint64]attributeGroup{}
	for _, group := range m.all(attributeGroupBlock) {
		groups[group.operand(0)] = attributeGroup{group.operand(1), m.spellAttributeGroup(group)}
	}
	return groups
}

func (m module) spellAttributeGroup(group record) string {
	var spelt strings.Builder
	for i := attributeGroupHeader; i < len(group.operands); i += 2 {
		kind, name := group.operand(i), attributeNames[group.operand(i+1)]
		switch kind {
		case plainAttribute, untypedAttribute:
			spelt.WriteString(" " + name)
		case numberAttribute:
			i++
		case typedAttribute:
			i++
			if name != "" {
				spelt.WriteString(" " + name + "(" + m.types.spelling(group.operand(i+1)) + ")")
			}
		default: // strings and ranges, which come last
			return spelt.String()
		}
	}
	return spelt.String()
}
