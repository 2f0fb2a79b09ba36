// Adapts a graph of indices to LLVM's dominator tree.

#include "Dominators.h"
#include "llvm/Support/GenericDomTreeConstruction.h"

using namespace gestell;

namespace {

struct Graph;

struct Node {
  Graph *Parent = nullptr;
  SmallVector<Node *, 2> Next, Previous;

  Graph *getParent() const { return Parent; }
  void printAsOperand(raw_ostream &, bool) const {}
};

struct Graph {
  /// The last stands above all the roots.
  std::vector<Node> Nodes;

  Node &front() { return Nodes.back(); }
};

template <SmallVector<Node *, 2> Node::*Edges> struct EdgeTraits {
  using NodeRef = Node *;
  using ChildIteratorType = Node **;
  // NOLINTBEGIN(readability-identifier-naming): GraphTraits fixes these names.
  static Node **child_begin(Node *N) { return (N->*Edges).begin(); }
  static Node **child_end(Node *N) { return (N->*Edges).end(); }
  // NOLINTEND(readability-identifier-naming)
};

} // namespace

template <> struct llvm::GraphTraits<Node *> : EdgeTraits<&Node::Next> {};
template <>
struct llvm::GraphTraits<llvm::Inverse<Node *>> : EdgeTraits<&Node::Previous> {
};
template <> struct llvm::GraphTraits<Graph *> : GraphTraits<Node *> {
  static Node *getEntryNode(Graph *G) { return &G->front(); }
  // NOLINTBEGIN(readability-identifier-naming): GraphTraits fixes these names.
  using nodes_iterator = pointer_iterator<std::vector<Node>::iterator>;
  static auto nodes_begin(Graph *G) { return nodes_iterator(G->Nodes.begin()); }
  static auto nodes_end(Graph *G) { return nodes_iterator(G->Nodes.end()); }
  // NOLINTEND(readability-identifier-naming)
};

std::vector<unsigned>
gestell::immediateDominators(ArrayRef<SmallVector<unsigned, 2>> Successors,
                             ArrayRef<unsigned> Roots) {
  Graph G;
  G.Nodes.assign(Successors.size() + 1, Node{&G, {}, {}});
  auto Link = [&](Node &From, ArrayRef<unsigned> Targets) {
    for (unsigned To : Targets) {
      From.Next.push_back(&G.Nodes[To]);
      G.Nodes[To].Previous.push_back(&From);
    }
  };
  for (auto [From, Targets] : llvm::enumerate(Successors))
    Link(G.Nodes[From], Targets);
  Link(G.front(), Roots);

  llvm::DomTreeBase<Node> Tree;
  Tree.recalculate(G);
  std::vector<unsigned> Result(Successors.size(), NoIndex);
  for (auto [Index, Dominator] : llvm::enumerate(Result))
    if (const auto *Own = Tree.getNode(&G.Nodes[Index]))
      if (const Node *Above = Own->getIDom()->getBlock(); Above != &G.front())
        Dominator = Above - G.Nodes.data();
  return Result;
}
