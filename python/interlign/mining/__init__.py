"""From a crawl to a parallel corpus: the stages in order, and the routing of pages to them."""
