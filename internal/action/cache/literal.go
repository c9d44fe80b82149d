package cache

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/page/match"
	"github.com/rote/rote/internal/words"
)

var (
	secretField = regexp.MustCompile(`(?i)passw|passphrase|passcode|\bcc-|one-time-code|(credit|debit|payment).?card|card.?(num|no\b|#)|^card\b|\b(cc.?num\w*|cv[cv]2?|csc|pin)\b|security code`)
	// After such a word, a secret is in quotes or has a digit or a symbol: "password hunter2", but not "password field".
	namedSecret = regexp.MustCompile(`(?i)\b(?:password|passphrase|passcode|pin|cv[cv])(?: is)?[ :=]+(?:["'“]([^"'”]+)["'”]|(\S*[\d!@#$&*]\S*))`)
	cardNumber  = regexp.MustCompile(`\b[2-6](?:[ -]?\d){13,18}\b`)
)

// entersSecret reports whether a step types into a field for a password or a card.
func entersSecret(step action.Interaction) bool {
	marks := step.Element.Marks
	about := append(step.Element.Texts(match.Legend), marks["type"], marks["autocomplete"], marks["name"], marks["id"], step.Element.Name)
	return (step.Method == browser.Fill || step.Method == browser.Type) && slices.ContainsFunc(about, secretField.MatchString)
}

// spelt returns the passwords and card numbers that an instruction spells out, whatever becomes of them.
func spelt(instruction string) (secrets []string) {
	for _, found := range namedSecret.FindAllStringSubmatch(instruction, -1) {
		if text := found[1] + found[2]; len(text) >= shortest-1 && len(words.Slots(text)) == 0 {
			secrets = append(secrets, text)
		}
	}
	for _, number := range cardNumber.FindAllString(instruction, -1) {
		digits, sum := strings.NewReplacer(" ", "", "-", "").Replace(number), 0
		for i := range digits { // Luhn's check
			digit := int(digits[len(digits)-1-i]-'0') << (i % 2)
			sum += digit/10 + digit%10
		}
		if sum%10 == 0 {
			secrets = append(secrets, number)
		}
	}
	return secrets
}

// literalSlot stands in an entry's instruction for a literal that was typed into a field for a secret.
const literalSlot = "_secret"

// literal matches what could be such a literal: a quoted text, digits in groups, or a word.
var literal = regexp.MustCompile(`"([^"]+)"|'([^']+)'|“([^”]+)”|` + "`([^`]+)`" + `|(\d+(?:[ -]\d+)+)\b|(\S+)`)

// readings returns the instruction with each possible literal in turn replaced by its slot, and that literal.
func readings(instruction string) map[string]string {
	const most = 40
	found := map[string]string{}
	for _, spans := range literal.FindAllStringSubmatchIndex(instruction, most) {
		for i := 2; i < len(spans); i += 2 {
			if from, to := spans[i], spans[i+1]; from >= 0 && len(words.Slots(instruction[from:to])) == 0 {
				found[instruction[:from]+"%"+literalSlot+"%"+instruction[to:]] = instruction[from:to]
			}
		}
	}
	return found
}

// withLiteral returns the job as it is when a literal of its instruction is a variable.
func (j *job) withLiteral(instruction, literal string) job {
	other := *j
	other.Instruction, other.Vars = instruction, words.Vars{literalSlot: literal}
	maps.Copy(other.Vars, j.Vars)
	return other
}

// lookUpLiteral finds the entries of an instruction that spells out a password, which they hold a slot for.
func (j *job) lookUpLiteral(ctx context.Context) {
	var keys, families []string
	literals := readings(j.Instruction)
	for instruction, literal := range literals {
		other := j.withLiteral(instruction, literal)
		keys, families = append(keys, other.key()), append(families, other.family())
	}
	if found := j.find(ctx, keys, families); len(found) > 0 {
		instruction := found[0].Instruction
		*j = j.withLiteral(instruction, literals[instruction])
		j.entries = slices.DeleteFunc(found, func(e entry) bool { return e.Instruction != instruction })
	}
}

// hideLiteral remembers what an act typed into fields for secrets, and makes a variable of a literal among that.
// Its error says that the act must not be stored.
func (j *job) hideLiteral(acted *action.Acted) (against error) {
	memory := &j.owner.memory
	for i, step := range acted.Interactions {
		if !entersSecret(step) && !slices.Contains(spelt(j.Instruction), step.Argument) {
			continue
		}
		for name, value := range j.Vars.Only(step.Argument) {
			memory.addSecret(j.Instruction, name, value)
		}
		if strings.TrimSpace(words.Unslotted(step.Argument)) == "" {
			continue
		}
		memory.addSecret("", literalSlot, j.Vars.Fill(step.Argument))
		against = errors.New("it types a literal into a field for a secret; use a variable, or put the literal in quotes")
		for instruction, literal := range readings(j.Instruction) {
			if literal == step.Argument && len(acted.Interactions) == 1 && !strings.Contains(instruction, literal) {
				*j, against = j.withLiteral(instruction, literal), nil
				acted.Move.Argument = "%" + literalSlot + "%"
				acted.Interactions[i].Argument = acted.Move.Argument
				break
			}
		}
	}
	if answer := acted.Move.Answer; answer != nil && strings.TrimSpace(words.Unslotted(answer.Text)) != "" &&
		slices.ContainsFunc(j.owner.tab.Dialogs(), secretField.MatchString) {
		return errors.New("it answers a prompt for a secret with a literal; use a variable")
	}
	return against
}
