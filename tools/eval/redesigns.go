package main

const (
	banner = `<div style="position:fixed;inset:0;z-index:9999;background:#fff;padding:4em"><p>We use cookies.</p>` +
		`<button onclick="this.parentNode.remove()">Accept cookies</button></div>`
	searchable = `"responsive": true, "lengthChange": false,`
)

// redesigns has, for each task that uses the browser, a change that breaks its script: pairs of old and new texts in
// its site's pages.
var redesigns = map[string][]string{
	"pizza-order":   {"Customer name:", "Who is ordering?", "Submit order", "Send to the kitchen"},
	"any-page":      {"<h1>todos</h1>", `<div class="brand">todos</div>`},
	"todo-add":      {"What needs to be done?", "Add a task"},
	"todo-complete": {">Active<", ">Still open<"},
	"todo-list":     {"What needs to be done?", "Add a task"},
	"table-row":     {"<th>ID<", "<th>Number<", "<th>User<", "<th>Customer<", "<th>Status<", "<th>State<"},
	"invoice-line":  {"<th>Product<", "<th>Article<", "<th>Serial #<", "<th>Serial no.<", "<th>Subtotal<", "<th>Line total<"},
	"menu-link":     {`<div class="wrapper">`, banner + `<div class="wrapper">`},
	"sign-in":       {">Sign In<", ">Continue<"},
	"table-search":  {searchable, searchable + `"language": {"search": "Filter:"},`},
	"table-pages":   {`"paging": true,`, `"paging": true,` + `"language": {"paginate": {"next": "Next page"}},`},
}
