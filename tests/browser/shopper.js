// What the tests of the storefront do and read on its page.

export const shownIds = (page) => page.$$eval("#results .card", (cards) => cards.map((card) => card.dataset.id));

export async function bid(page, amount) {
  await page.fill("#amount", amount);
  await page.click("text=Place bid");
}
