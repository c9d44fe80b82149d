package main

// trial is one run of a task: its values, and what its result must and must not hold.
type trial struct {
	values []string
	want   []string // each must be one of the result's values; with a leading ~, a part of one
	reject []string // none may be
}

// task is learned with one trial's values, and rerun with the other's.
type task struct {
	name         string
	text         string // with %s for each value
	learn, rerun trial
}

func list(texts ...string) []string { return texts }

const password = "correct horse 42"

var tasks = []task{
	{
		"fetch-item", "Fetch HTTPBIN/anything?item=@{{%s}} and return args.item, url, and response date as JSON",
		trial{list("alpha"), list("alpha", "HTTPBIN/anything?item=alpha", "~ GMT"), nil},
		trial{list(`a&b "c" ü`), list(`a&b "c" ü`, "~HTTPBIN/anything?item=a%26b", "~ GMT"), list("alpha")},
	},
	{
		"fetch-two", "Fetch HTTPBIN/anything?mode=@{{%s}}&value=@{{%s}} and return JSON with mode, value and url",
		trial{list("first", "red"), list("first", "red", "HTTPBIN/anything?mode=first&value=red"), nil},
		trial{list("second", "blue"), list("second", "blue", "HTTPBIN/anything?mode=second&value=blue"), list("first", "red")},
	},
	{
		"fetch-exact", "Fetch HTTPBIN/json and return the title and author of the slideshow @{{}}",
		trial{nil, list("Sample Slide Show", "Yours Truly"), list("Overview")},
		trial{nil, list("Sample Slide Show", "Yours Truly"), list("Overview")},
	},
	{
		"pizza-order", "Go to HTTPBIN/forms/post, enter @{{%s}} as the customer name, choose the size @{{%s}}, submit the order, " +
			"and return the custname and size that the site received",
		trial{list("Ada", "Medium"), list("Ada", "medium"), nil},
		trial{list("Zoë O'Neil", "Large"), list("Zoë O'Neil", "large"), list("Ada", "medium")},
	},
	{
		"any-page", "Go to @{{%s}} in the browser. Return the final URL, title, H1, and first paragraph as JSON.",
		trial{list("TODOMVC/"), list("TODOMVC/", "VanillaJS • TodoMVC", "todos", "Double-click to edit a todo"), nil},
		trial{list("ADMINLTE/pages/examples/404.html"), list("ADMINLTE/pages/examples/404.html", "AdminLTE 3 | 404 Page not found",
			"404 Error Page", "~We could not find the page"), nil},
	},
	{
		"todo-add", "Go to TODOMVC/, add the todo @{{%s}}, and return the todo's text and how many items are left",
		trial{list("buy milk"), list("buy milk", "~1"), nil},
		trial{list("walk the dog"), list("walk the dog", "~1"), list("buy milk")},
	},
	{
		"todo-complete", "Go to TODOMVC/, add the todo @{{%s}}, add the todo @{{%s}}, tick the first todo, open Active, " +
			"and return all todos that are shown",
		trial{list("buy milk", "pay rent"), list("pay rent"), list("buy milk")},
		trial{list("walk the dog", "water plants"), list("water plants"), list("walk the dog", "pay rent")},
	},
	{
		"todo-list", "Go to TODOMVC/, add a todo for each of @{{%s}}, and return all todos",
		trial{list("milk,eggs"), list("milk", "eggs"), nil},
		trial{list("tea,rice,soap,jam"), list("tea", "rice", "soap", "jam"), list("milk")},
	},
	{
		"table-row", "Go to ADMINLTE/pages/tables/simple.html and return the ID and status of the user @{{%s}}",
		trial{list("Bob Doe"), list("657", "Approved"), list("183")},
		trial{list("Mike Doe"), list("175", "Denied"), list("657")},
	},
	{
		"invoice-line", "Go to ADMINLTE/pages/examples/invoice.html and return the serial number and subtotal of the product @{{%s}}",
		trial{list("Monsters DVD"), list("735-845-642", "$10.70"), list("$64.50")},
		trial{list("Need for Speed IV"), list("247-925-726", "$50.00"), list("$10.70")},
	},
	{
		"menu-link", "Go to ADMINLTE/pages/examples/blank.html, click the menu link @{{%s}}, and return the page's title",
		trial{list("Gallery"), list("~Gallery"), nil},
		trial{list("Kanban Board"), list("~Kanban Board"), list("Gallery")},
	},
	{
		"sign-in", "Go to ADMINLTE/pages/examples/login.html, enter @{{%s}} as the email, enter the secret password, " +
			"click Sign In, and return the page's title",
		trial{list("ada@example.com"), list("~Dashboard"), nil},
		trial{list("bo@example.org"), list("~Dashboard"), nil},
	},
	{
		"table-search", "Go to ADMINLTE/pages/tables/data.html, type @{{%s}} into the search field of the second table, " +
			"and return all browsers that this table then shows",
		trial{list("Camino"), list("Camino 1.0", "Camino 1.5"), list("Firefox 1.0")},
		trial{list("KHTML"), list("Konqureror 3.1", "Konqureror 3.3", "Konqureror 3.5"), list("Camino 1.0")},
	},
	{
		"table-pages", "Go to ADMINLTE/pages/tables/data.html and get the engine and browser of all @{{%s}} rows on all pages of the first table",
		trial{list("Tasman"), list("Internet Explorer 4.5", "Internet Explorer 5.1", "Internet Explorer 5.2"), list("Firefox 1.0")},
		trial{list("Webkit"), list("Safari 1.2", "Safari 3.0", "OmniWeb 5.5", "S60"), list("Internet Explorer 4.5")},
	},
}
