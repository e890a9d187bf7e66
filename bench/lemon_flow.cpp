// The flow benchmark's LEMON peer. Usage: lemon_flow SIDE SUPPLY CAPACITY < COSTS
// Reads SIDE x SIDE 64-bit integers; prints the CPU seconds the solver took and the total cost.
#include <lemon/network_simplex.h>
#include <lemon/smart_graph.h>

#include <cstdint>
#include <ctime>
#include <iostream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  using Graph = lemon::SmartDigraph;
  const int side = std::stoi(argv[1]), supply = std::stoi(argv[2]), capacity = std::stoi(argv[3]);
  std::vector<int64_t> values(static_cast<size_t>(side) * side);
  if (!std::cin.read(reinterpret_cast<char*>(values.data()), values.size() * 8)) return 2;

  Graph graph;
  Graph::NodeMap<int> supplies(graph);
  for (int node = 0; node < 2 * side; ++node) {
    supplies[graph.addNode()] = node < side ? supply : -supply;
  }
  for (int row = 0; row < side; ++row) {
    for (int col = 0; col < side; ++col) {
      graph.addArc(graph.nodeFromId(row), graph.nodeFromId(side + col));
    }
  }
  Graph::ArcMap<int64_t> costs(graph);
  for (Graph::ArcIt arc(graph); arc != lemon::INVALID; ++arc) costs[arc] = values[graph.id(arc)];
  lemon::NetworkSimplex<Graph, int, int64_t> simplex(graph);
  simplex.costMap(costs).upperMap(Graph::ArcMap<int>(graph, capacity)).supplyMap(supplies);

  const std::clock_t start = std::clock();
  if (simplex.run() != simplex.OPTIMAL) return 1;
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::cout << seconds << ' ' << simplex.totalCost() << '\n';
}
