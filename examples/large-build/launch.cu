// Host code only: its report is empty.
unsigned blocksFor(unsigned threads) { return (threads + 255) / 256; }
