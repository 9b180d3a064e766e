"""Invented documents, and a graph's whole content."""

import relatum

DOCUMENTS = {
    "weather.txt": "Heavy rain causes floods. Floods damage the roads. Frost does not damage roads. "
    "Hail may damage roads. It surprised everyone. The result shows a trend.",
    "roads.md": "# Roads\n\nFloods are caused by heavy rain. The frost damaged the roads. "
    "The depot keeps fuels such as diesel and propane.",
    "notes/clinic.txt": "Multiple sclerosis (MS) destroys nerves. MS causes fatigue. "
    "Skin contains type III collagen. Cartilage contains type II collagen. Tumours compress nerves.",
    "notes/lab.txt": "Mass spectrometry (MS) identifies proteins. MS requires a vacuum. "
    "The tumor destroyed the tissue. The write-ahead log (WAL) records changes.",
    "server.txt": "The WAL protects databases. The write ahead log uses disks.",
    "people.txt": "Irena Valdorf founded Keldrith Corporation. She liked it. New York has a harbour. "
    "Valdorf invented the turbine. "
    "York has a cathedral. Keldrith sells turbines.",
    "<b>odd.txt": 'The parser reads templates such as <script>alert("x")</script> & =1+1 with great care.',
}


def write(folder, documents):
    for name, text in documents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def update(graph):
    return relatum.build_graph(graph.path.with_name("docs"), graph.path, rerank="none")


def content(graph):
    return graph.summary(), graph.entities(), graph.relations(), graph.links(stance=None)


def triples(links):
    return {(link.x, link.relation, link.y) for link in links}
