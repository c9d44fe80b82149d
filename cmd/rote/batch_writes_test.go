package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/rote/rote/internal/testkit/python"
)

const refundTask = "Refund @{{amount}} to @{{customer}}"

// refunds is a task that writes, and a site that notes what it is sent. The site refuses the amount 0 and a customer
// whose name ends in "?", and fails after it has taken the amount 500.
type refunds struct {
	*sheetRun
	sent   []string
	during func() // is called for each write, if it is not nil
}

func newRefunds(t *testing.T) *refunds {
	return newRefundsBy(t, "print(fetch(site, data={'amount': params[0], 'customer': params[1]}, write=True).text)")
}

func newRefundsBy(t *testing.T, code string) *refunds {
	t.Parallel()
	r := &refunds{sheetRun: &sheetRun{t: t, folder: t.TempDir(), python: python.Path(t)}}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		customer, amount := request.FormValue("customer"), request.FormValue("amount")
		r.mu.Lock()
		r.sent = append(r.sent, customer+" "+amount)
		during := r.during
		r.mu.Unlock()
		if during != nil {
			during()
		}
		if amount == "0" || strings.HasSuffix(customer, "?") {
			w.WriteHeader(http.StatusUnprocessableEntity)
		} else if amount == "500" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprint(w, "done")
	}))
	t.Cleanup(site.Close)
	r.write("script.py", fmt.Sprintf("from rote import fetch, params\nsite = %q\n%s", site.URL, code))
	if out, err := r.command("scripts", "add", refundTask, "script.py").CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	return r
}

// batchEnd is how a batch has ended.
type batchEnd struct {
	*refunds
	status       int
	output, said string
}

// batch runs the task on a sheet, which it saves under a name. With "-" it pipes the sheet in.
func (r *refunds) batch(name, sheet string, flags ...string) batchEnd {
	cmd := r.command(append([]string{"batch", refundTask, "--input", name}, flags...)...)
	if name == "-" {
		cmd.Stdin = strings.NewReader(sheet)
	} else {
		r.write(name, sheet)
	}
	var output, said bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &said
	_ = cmd.Run() // Its status is checked.
	return batchEnd{r, cmd.ProcessState.ExitCode(), output.String(), said.String()}
}

// want requires a status, and that the site has received exactly these since the last time, in any order.
func (e batchEnd) want(status int, sent ...string) batchEnd {
	e.t.Helper()
	e.mu.Lock()
	got := slices.Sorted(slices.Values(e.sent))
	e.sent = nil
	e.mu.Unlock()
	if e.status != status || !slices.Equal(got, slices.Sorted(slices.Values(sent))) {
		e.t.Fatalf("got status %d with %q, want %d with %q\n%s", e.status, got, status, sent, e.said)
	}
	return e
}

func (e batchEnd) says(parts ...string) batchEnd {
	e.t.Helper()
	for _, part := range parts {
		if !strings.Contains(e.said+e.output, part) {
			e.t.Fatalf("%q is not in:\n%s%s", part, e.said, e.output)
		}
	}
	return e
}

// hasFates requires the output's rows, each as its number and what has become of its write.
func (e batchEnd) hasFates(want string) {
	e.t.Helper()
	var got []string
	for text := range strings.Lines(e.output) {
		var line struct {
			Row   int
			Write string
		}
		check(e.t, json.Unmarshal([]byte(text), &line))
		got = append(got, fmt.Sprint(line.Row, " ", line.Write))
	}
	if strings.Join(got, ", ") != want {
		e.t.Fatalf("the output has %q, want %q", got, want)
	}
}

func TestUnitsAndATotalAreNotSentUnlessForced(t *testing.T) {
	r := newRefunds(t)
	const sheet = "customer;konto;amount\n;;[kr]\nJón;IS-14-0159;1.200,50\nÁsa;IS-32-0301;99,50\nSamtals;;1.300,00\n"
	r.batch("a.csv", sheet).want(1, "Jón 1.200,50", "Ása 99,50").
		says("line 2 was not run, since it looks like a row of units", "line 5 was not run, since it looks like a total", "--force-row 4").
		hasFates("1 none, 2 accepted, 3 accepted, 4 none")
	r.batch("a.csv", sheet, "--retry-failed").want(1)
	r.batch("a.csv", sheet, "--retry-failed", "--force-row", "5").want(1).says("there is no such row")
	r.batch("a.csv", sheet, "--retry-failed", "--force-row", "4").want(1, "Samtals 1.300,00")
	r.batch("a.csv", sheet, "--retry-failed", "--force-row", "4").want(1)
	r.batch("-", "customer,amount\n佐藤,15\n鈴木,40\n高橋,25\n締め,80\n").want(1, "佐藤 15", "鈴木 40", "高橋 25")
}

func TestACutOffLineIsSentOnlyOnceItIsWhole(t *testing.T) {
	r := newRefunds(t)
	r.batch("-", "customer,amount\nIda,1500\nOle,17").want(1, "Ida 1500").says("line 3 was not run, since it looks cut off")
	r.batch("-", "customer,amount\nIda,1500\nOle,1750\nPer,30\n", "--retry-failed").want(0, "Ole 1750", "Per 30")
}

func TestABatchThatOnlyReadsRunsEveryRow(t *testing.T) {
	r := newRefundsBy(t, "reply = fetch(site, params={'amount': params[0], 'customer': params[1]})\nassert params[0] != '0'\nprint(reply.text)")
	const sheet = "customer,amount\nIda,15\nOle,0\nPer,40\nTotal,55\n"
	for _, name := range []string{"a.csv", "a.csv", "b.csv"} {
		r.batch(name, sheet).want(1, "Ida 15", "Ole 0", "Per 40", "Total 55").says(`"warning":"it looks like a total`)
	}
	r.batch("b.csv", strings.Replace(sheet, "Ole,0", "Ole,7", 1), "--retry-failed").want(0, "Ole 7")
}

func TestACopyOfASheetRepeatsNoRow(t *testing.T) {
	r := newRefunds(t)
	r.batch("may.csv", "customer,amount\nZoë,12.50\nOle,40\nOle,40\nPer,7\n").want(0, "Zoë 12.50", "Ole 40", "Ole 40", "Per 7")
	resaved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String("Amount\tCustomer\tpaid\r\n7,00\tPer\tyes\r\n12,5\tZoe\u0308\tyes\r\n")
	check(t, err)
	const added = "customer,amount\nIda,9\nZoë,12.50\nOle,40\nOle,40\nPer,7\n"
	r.batch("copy.csv", added).want(1).says("4 of these 5 rows, from line 3 on, have written before", "--retry-failed", "--restart")
	r.batch("sorted.csv", "customer,amount\nPer,7\nOle,40\nZoë,12.50\n").want(1).says("3 of these 3 rows")
	r.batch("resaved.txt", resaved).want(1).says("2 of these 2 rows")
	r.batch("copy.csv", added, "--retry-failed").want(0, "Ida 9").hasFates("1 accepted")
	r.batch("copy 2.csv", "customer,amount\nOle,40\nOle,40\nOle,40\nIda,9\n", "--retry-failed").want(0, "Ole 40")

	// A pipe stops at the first row that has written.
	piped := "customer,amount\nEva,3\nPer,7\nZoë,12.50\nUwe,8\n"
	r.batch("-", piped).want(2, "Eva 3").says("line 3 has written before")
	r.batch("-", piped).want(2)
	r.batch("-", piped, "--retry-failed").want(0, "Uwe 8")
}

func TestAnotherProfileOrWorkspaceRepeatsNoRowUnlessItIsMeantTo(t *testing.T) {
	r := newRefunds(t)
	const sheet = "customer,amount\nIda,9\nOle,0\nPer,7\n"
	r.batch("a.csv", sheet, "--profile", "ada").want(1, "Ida 9", "Ole 0", "Per 7")
	check(t, r.command("profiles", "rm", "ada").Run())
	r.batch("a.csv", sheet).want(1).says("2 of these 3 rows", "another --profile", "--restart runs every row")
	r.batch("a.csv", sheet, "--profile", "bob").want(1).says("another --profile")
	r.batch("-", sheet, "--profile", "bob").want(2).says("line 2 has written before")
	r.batch("a.csv", sheet, "--profile", "bob", "--retry-failed").want(1, "Ole 0")
	r.batch("a.csv", sheet, "--profile", "cat", "--restart").want(1, "Ida 9", "Ole 0", "Per 7")

	const other = "customer,amount\nEva,3\n"
	r.batch("b.csv", other).want(0, "Eva 3")
	r.batch("b.csv", other, "--profile", "bob").want(1).says("another --profile")
	check(t, r.command("scripts", "add", "--workspace", "second", refundTask, "script.py").Run())
	r.batch("b.csv", other, "--workspace", "second").want(1).says("1 of these 1 rows", "or --workspace")
	r.batch("b.csv", other, "--workspace", "second", "--restart").want(0, "Eva 3")
}

func TestANumberThatASpreadsheetHasShortenedIsNotSent(t *testing.T) {
	r := newRefunds(t)
	r.batch("a.csv", "customer,amount\n4.00638E+12,9\n77,40\n").want(1, "77 40").says("line 2: ", "has lost digits").hasFates("1 none, 2 accepted")
	r.batch("a.csv", "customer,amount\n4006381333931,9\n77,40\n", "--retry-failed").want(0, "4006381333931 9")
}

func TestOneRowThatAnotherSheetHasWrittenRunsOnlyWhenItIsMeantTo(t *testing.T) {
	r := newRefunds(t)
	r.batch("may.csv", "customer,amount\nIda,9\nOle,40\nPer,7\n").want(0, "Ida 9", "Ole 40", "Per 7")
	const left = "customer,amount\nEva,3\nOle,40\nUwe,8\n"
	r.batch("left.csv", left).want(1).says("1 of these 3 rows, from line 3 on", "--retry-failed", "--restart", "--force-row 2 ")
	r.batch("left.csv", left, "--retry-failed").want(0, "Eva 3", "Uwe 8")

	const piped = "customer,amount\nAnn,1\nOle,40\nBen,6\n"
	r.batch("-", piped).want(2, "Ann 1").says("line 3 has written before", "--force-row 2 ")
	r.batch("-", piped, "--force-row", "2").want(0, "Ole 40", "Ben 6")
	r.batch("-", piped, "--force-row", "2").want(1)
}

func TestNextMonthsSheetRunsWhenItIsMeantTo(t *testing.T) {
	r := newRefunds(t)
	r.batch("may.csv", "customer,amount\nIda,9\nOle,40\nPer,7\n").want(0, "Ida 9", "Ole 40", "Per 7")

	const june = "customer,amount\nPer,7\nIda,9\nKai?,2\n"
	r.batch("june.csv", june).want(1).says("2 of these 3 rows")
	r.batch("june.csv", june, "--restart").want(1, "Per 7", "Ida 9", "Kai? 2")
	// What was written in May does not hold back a row that is added to June's sheet.
	r.batch("june.csv", june+"Ole,40\n").want(1, "Ole 40")
}

func TestRetryRunsOnlyRowsThatSurelyChangedNothing(t *testing.T) {
	r := newRefunds(t)
	sheet := "customer,amount\nIda?,9\nOle,40\nPer,500\nEva,3,x\nUwe,0\n"
	r.batch("a.csv", sheet, "--retry-failed").want(1).says("nothing is kept of an earlier batch")
	r.batch("a.csv", sheet).want(1, "Ida? 9", "Ole 40", "Per 500", "Uwe 0").hasFates("1 refused, 2 accepted, 3 unknown, 4 none, 5 refused")
	r.batch("a.csv", sheet).want(1).says("4 of its 5 rows failed", "--retry-failed runs the failed rows that changed nothing")
	r.batch("a.csv", sheet, "--retry-failed").want(1, "Ida? 9", "Uwe 0").
		says("row 3: not run again, since its write is unknown", ", 4 failed").hasFates("1 refused, 4 none, 5 refused")

	// Each row is edited, also the two that may have written.
	sheet = "customer,amount\nIda,9\nOle,45\nPer,50\nEva,3\nUwe,8\n"
	r.batch("a.csv", sheet, "--retry-failed").want(1, "Ida 9", "Eva 3", "Uwe 8").
		says("an edit of what was row 2, whose write is accepted", "an edit of what was row 3, whose write is unknown")
	r.batch("a.csv", sheet, "--retry-failed").want(1)
	r.batch("a.csv", sheet).want(1).says("has run and written before", "of its 5 rows failed")
	r.batch("a.csv", sheet, "--retry-failed", "--force-row", "3").want(1, "Per 50")
}

func TestRetryAddsToTheOutputAndTakesASheetOfOnlyTheFailedRows(t *testing.T) {
	r := newRefunds(t)
	r.batch("a.csv", "customer,amount\nOle,40\nUwe,0\nPer,7\n", "--output", "out.csv").want(1, "Ole 40", "Uwe 0", "Per 7")
	r.batch("a.csv", "customer,amount\nUwe,8\n", "--output", "out.csv", "--retry-failed").want(0, "Uwe 8")
	var fates []string
	for line := range strings.Lines(r.read("out.csv")) {
		fates = append(fates, strings.TrimSpace(line[strings.LastIndex(line, ",")+1:]))
	}
	if got := strings.Join(fates, " "); got != "write accepted refused accepted accepted" {
		t.Errorf("the output is\n%s", r.read("out.csv"))
	}
}

func TestRetryAfterAKillRepeatsNoWrite(t *testing.T) {
	s := newSheetRun(t, writes, 1, 12)
	cmd, _ := s.startAndHold(nil, "--output", "out")
	_, _ = cmd.Process.Kill(), cmd.Wait()
	if said, err := s.finish(nil, "--output", "out", "--retry-failed"); err == nil || !strings.Contains(said, "1 of 12 rows failed") {
		t.Error(err, said)
	}
	s.wantRows(s.read("out"), 12, map[int]string{5: "it is unknown whether the write arrived"})
	s.wantEachWrittenOnce(12)
}

func TestRowsWriteToAHostOneAtATimeUnlessMoreAreAskedFor(t *testing.T) {
	r := newRefunds(t)
	var mu sync.Mutex
	var now, most int
	r.during = func() {
		mu.Lock()
		now++
		most = max(most, now)
		mu.Unlock()
		time.Sleep(50 * time.Millisecond) // This gives the other rows time to arrive.
		mu.Lock()
		now--
		mu.Unlock()
	}
	const sheet = "customer,amount\nA,9\nB,8\nC,7\nD,6\nE,5\nF,4\n"
	sent := []string{"A 9", "B 8", "C 7", "D 6", "E 5", "F 4"}
	r.batch("a.csv", sheet, "--parallel", "6").want(0, sent...)
	if most != 1 {
		t.Errorf("%d rows wrote at once", most)
	}

	// Each write but the first, which runs alone, now waits until five are there.
	var together sync.WaitGroup
	together.Add(5)
	var first sync.Once
	r.mu.Lock()
	r.during = func() {
		isFirst := false
		first.Do(func() { isFirst = true })
		if !isFirst {
			together.Done()
			together.Wait()
		}
	}
	r.mu.Unlock()
	r.batch("a.csv", sheet, "--parallel", "6", "--per-host", "5", "--restart").want(0, sent...)
}

func TestADryBatchShowsEachWriteAndLeavesNothingBehind(t *testing.T) {
	r := newRefunds(t)
	const sheet = "customer,amount\nIda,15\nOle,40\nPer,25\nJumla,80\n"
	r.batch("a.csv", sheet, "--dry-run").want(1).says("customer=Ida", "customer=Ole", "customer=Per", "it looks like a total")
	r.batch("a.csv", sheet, "--dry-run", "--format", "csv").want(1).says(",write,dryRun\n", "customer=Per")
	if kept, _ := filepath.Glob(filepath.Join(r.folder, "data/batches/*")); len(kept) > 0 {
		t.Errorf("%s is kept", kept)
	}
	r.batch("a.csv", sheet, "--output", "out").want(1, "Ida 15", "Ole 40", "Per 25")

	const longer = "customer,amount\nEva,3\nIda,15\nOle,40\n"
	r.batch("b.csv", longer, "--dry-run").want(0).says("customer=Eva", "2 rows have run before")
	r.batch("a.csv", sheet, "--dry-run", "--output", "out").want(1).says("give the dry run another file")
	r.batch("a.csv", sheet, "--dry-run", "--restart").want(1).says("customer=Ida")
	r.batch("a.csv", sheet).want(1).says("has run and written before", "1 of its 4 rows failed")
	r.batch("b.csv", longer, "--retry-failed").want(0, "Eva 3")
}

// Nothing shows that this script writes until its first row tries to, and it would hide that the write was stopped.
func TestARowInDoubtIsStoppedAtItsWrite(t *testing.T) {
	r := newRefundsBy(t, "try:\n    fetch(site, data={'amount': params[0], 'customer': params[1]}, write=True)\nexcept Exception:\n    pass\nprint('paid')")
	const sheet = "customer,iban,amount\nMåne AB,,80\nIda,SE-45-5000,15\nOle,SE-12-3000,65\n"
	r.batch("a.csv", sheet).want(1, "Ida 15", "Ole 65").hasFates("1 none, 2 accepted, 3 accepted")
	r.batch("a.csv", sheet, "--retry-failed", "--force-row", "1").want(0, "Måne AB 80")
}

func TestRetryTellsApartRowsThatASpreadsheetWouldNot(t *testing.T) {
	r := newRefunds(t)
	const sheet = "customer,amount\n007,0\n007,00\nOle,40\n"
	r.batch("a.csv", sheet).want(1, "007 0", "007 00", "Ole 40").hasFates("1 refused, 2 accepted, 3 accepted")
	for range 2 {
		r.batch("a.csv", sheet, "--retry-failed").want(1, "007 0")
	}
	r.batch("a.csv", "customer,amount\nOle,040\n007,00\nOle,40\n", "--retry-failed").want(0, "Ole 040")
}
