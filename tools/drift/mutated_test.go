package drift

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
)

var (
	cases = flag.Int("cases", 180, "the number of mutated pages")
	seed  = flag.Uint64("seed", 1, "the seed of the pages and their mutations")
)

// casesPerScene is the number of mutated pages on which one taught action is replayed.
const casesPerScene = 10

// To repeat a failure, give its -seed and -cases, and its subtest's name to -run.
func TestMutatedPagesGetNoWrongAction(t *testing.T) {
	engine := openEngine(t)
	var names []string
	for number := 0; number*casesPerScene < *cases; number++ {
		names = append(names, fmt.Sprintf("%d-%s", number, layouts[number%len(layouts)].name))
	}
	var counts tally
	inParallel(t, 6, names, func(t *testing.T, number int) {
		stage, taught := newStage(t, engine), newScene(*seed, number)
		selector, before := stage.showScene(taught)
		if result, why := stage.teach(taught.step(), selector); result != right {
			t.Fatalf("teaching %+v: %s: %s\n%s", taught.step(), result, why, before)
		}
		for i := number * casesPerScene; i < min(*cases, (number+1)*casesPerScene); i++ {
			s := newScene(*seed, number)
			s.random = rand.New(rand.NewPCG(^*seed, uint64(i)))
			applied, due := s.mutate()
			selector, after := stage.showScene(s)
			result, why := stage.replay(s.step(), selector)
			about := fmt.Sprintf("seed %d, case %d: %q %v after: %s: %s", *seed, i, s.step().Instruction, s.step().Variables, strings.Join(applied, "; "), why)
			switch {
			case result == wrong:
				t.Errorf("wrong: %s\ntaught on:\n%s\nreplayed on:\n%s", about, before, after)
			case result == miss && due:
				t.Logf("missed: %s", about)
			}
			switch {
			case due:
				counts.add(result, "all", "harmless", "harmless, "+s.layout.name)
			case selector == "":
				counts.add(result, "all", "nothing intended")
			default:
				counts.add(result, "all", "hit or miss")
			}
		}
	})
	for _, each := range layouts {
		counts.require(t, "harmless, "+each.name, 50)
	}
	counts.require(t, "harmless", 90)
	for _, group := range []string{"hit or miss", "nothing intended", "all"} {
		counts.require(t, group, 0)
	}
}

// showScene opens a scene's page, and returns the intended element's selector, if there is one, and the markup.
func (s *stage) showScene(scene *scene) (selector, body string) {
	body, err := scene.html()
	if err != nil {
		s.t.Fatal(err)
	}
	script := probe()
	if intended, _ := scene.intended(); intended != nil {
		selector = intended.selector()
		script = probe(selector)
	}
	s.show(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<!doctype html>", script, body)
	}), "/office")
	return selector, body
}
